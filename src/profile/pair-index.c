#include "profile/pair-index.h"

#include <sys/mman.h>

#define HUGE_PAGE_SIZE ((gsize) 2 << 20)

/* Probes land anywhere, so in a large index each would miss the TLB as well as the cache. */
static EmberPairSlot *
allocate_slots (gsize n)
{
  EmberPairSlot *slots = g_new0 (EmberPairSlot, n);
  gsize lead = -GPOINTER_TO_SIZE (slots) % HUGE_PAGE_SIZE;

  if (n * sizeof *slots >= lead + HUGE_PAGE_SIZE)
    madvise ((guint8 *) slots + lead, (n * sizeof *slots - lead) & -HUGE_PAGE_SIZE, MADV_HUGEPAGE);
  return slots;
}

void
ember_pair_index_grow (EmberPairIndex *index)
{
  g_autofree EmberPairSlot *old = index->slots;
  gsize n_old = index->n_slots;

  index->n_slots = MAX (64, n_old * 2);
  index->slots = allocate_slots (index->n_slots);
  for (gsize i = 0; i < n_old; i++)
    if (old[i].id_plus_one != 0)
      *ember_pair_index_probe (index, old[i].narrow, old[i].wide) = old[i];
}

void
ember_pair_index_clear (EmberPairIndex *index)
{
  g_free (index->slots);
  *index = (EmberPairIndex){ 0 };
}
