/* Linear probing, with the values in place and no tombstones: there may be many millions of blocks,
 * and as many removals as additions. */
#include "ingest/blocks.h"

void
ember_blocks_clear (EmberBlocks *blocks)
{
  g_free (blocks->slots);
  *blocks = (EmberBlocks){ 0 };
}

static gsize
find_home (const EmberBlocks *blocks, guint64 address)
{
  guint64 hash = address * 0x9e3779b97f4a7c15U;

  return (gsize) (((hash ^ (hash >> 32)) * 0xff51afd7ed558ccdU) >> 32) & (blocks->n_slots - 1);
}

void
ember_blocks_prefetch (const EmberBlocks *blocks, guint64 address)
{
  gsize home = find_home (blocks, address);

  for (gsize i = 0; i < 2 && blocks->n_slots > 0; i++)
    __builtin_prefetch (&blocks->slots[(home + 3 * i) & (blocks->n_slots - 1)]);
}

static gsize
probe (const EmberBlocks *blocks, guint64 address)
{
  gsize i = find_home (blocks, address);

  while (blocks->slots[i].address != 0 && blocks->slots[i].address != address)
    i = (i + 1) & (blocks->n_slots - 1);
  return i;
}

static void
grow (EmberBlocks *blocks)
{
  g_autofree EmberBlock *old = blocks->slots;
  gsize n_old = blocks->n_slots;

  blocks->n_slots = MAX (64, n_old * 2);
  blocks->slots = g_new0 (EmberBlock, blocks->n_slots);
  for (gsize i = 0; i < n_old; i++)
    if (old[i].address != 0)
      blocks->slots[probe (blocks, old[i].address)] = old[i];
}

void
ember_blocks_add (EmberBlocks *blocks, const EmberBlock *block)
{
  if (blocks->n_used * 8 >= blocks->n_slots * 5)
    grow (blocks);
  blocks->slots[probe (blocks, block->address)] = *block;
  blocks->n_used++;
}

gboolean
ember_blocks_take (EmberBlocks *blocks, guint64 address, EmberBlock *block)
{
  if (blocks->n_used == 0)
    return FALSE;

  gsize mask = blocks->n_slots - 1;
  gsize hole = probe (blocks, address);
  if (blocks->slots[hole].address == 0)
    return FALSE;
  *block = blocks->slots[hole];

  /* Those that had to go past the hole move up. */
  for (gsize i = (hole + 1) & mask; blocks->slots[i].address != 0; i = (i + 1) & mask) {
    if (((i - find_home (blocks, blocks->slots[i].address)) & mask) >= ((i - hole) & mask)) {
      blocks->slots[hole] = blocks->slots[i];
      hole = i;
    }
  }
  blocks->slots[hole].address = 0;
  blocks->n_used--;
  return TRUE;
}
