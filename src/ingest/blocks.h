/* The blocks that one process holds, by address. Private to this module. */
#pragma once

#include <glib.h>

typedef struct {
  guint64 address; /* 0 in an empty slot */
  guint64 bytes;
  guint32 batch;
} EmberBlock;

/* All zeros is an empty table. */
typedef struct {
  EmberBlock *slots;
  gsize n_slots;
  gsize n_used;
} EmberBlocks;

void ember_blocks_clear (EmberBlocks *blocks);

void ember_blocks_prefetch (const EmberBlocks *blocks, guint64 address);

/* No block may have its address already. */
void ember_blocks_add (EmberBlocks *blocks, const EmberBlock *block);

/* Moves the block at @address to @block, if there is one. */
gboolean ember_blocks_take (EmberBlocks *blocks, guint64 address, EmberBlock *block);
