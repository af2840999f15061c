/* A hash table from a pair of numbers to an id, for interning frames, stacks and tree nodes.
 * Open addressing and inline, because it is probed once per frame of every sample. */
#pragma once

#include "profile/ids.h"

typedef struct {
  guint64 wide;
  guint32 narrow;
  guint32 id_plus_one; /* 0 in an empty slot */
} EmberPairSlot;

/* All zeros is an empty index. */
typedef struct {
  EmberPairSlot *slots;
  gsize n_slots; /* a power of two */
  gsize n_used;
} EmberPairIndex;

void ember_pair_index_grow (EmberPairIndex *index);
void ember_pair_index_clear (EmberPairIndex *index);

static inline EmberPairSlot *
ember_pair_index_probe (const EmberPairIndex *index, guint32 narrow, guint64 wide)
{
  guint64 hash = (wide ^ ((guint64) narrow * 0xff51afd7ed558ccdU)) * 0x9e3779b97f4a7c15U;

  for (gsize i = hash ^ (hash >> 32);; i++) {
    EmberPairSlot *slot = &index->slots[i & (index->n_slots - 1)];
    if (slot->id_plus_one == 0 || (slot->wide == wide && slot->narrow == narrow))
      return slot;
  }
}

/* The pair's id. A new pair gets @next_id, which is how the caller knows that it was new. */
static inline guint32
ember_pair_index_intern (EmberPairIndex *index, guint32 narrow, guint64 wide, guint32 next_id)
{
  if (G_UNLIKELY (index->n_used * 3 >= index->n_slots * 2))
    ember_pair_index_grow (index);

  EmberPairSlot *slot = ember_pair_index_probe (index, narrow, wide);
  if (slot->id_plus_one == 0) {
    *slot = (EmberPairSlot){ wide, narrow, next_id + 1 };
    index->n_used++;
  }
  return slot->id_plus_one - 1;
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (EmberPairIndex, ember_pair_index_clear)
