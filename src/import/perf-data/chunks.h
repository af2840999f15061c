/* The bytes of a perf.data's data, a block at a time, in chunks that last while anything holds
 * them.
 *
 * A large plain file is mapped, because most of its stack copies is never looked at. */
#pragma once

#include "import/input.h"

/* A chunk has this much room before its block, for the record that the block before ended in. */
#define EMBER_CHUNK_LEAD ((gsize) 64 << 10)
#define EMBER_CHUNK_BLOCK ((gsize) 2 << 20)
#define EMBER_CHUNK_SIZE (EMBER_CHUNK_LEAD + EMBER_CHUNK_BLOCK)

typedef struct _EmberChunkSupply EmberChunkSupply;

typedef struct {
  guint8 *block;
  gsize size;
  /* It is part of the file: it is read-only, the block before leads up to it, and it may change. */
  gboolean is_mapped;
  gsize n_holders;
} EmberChunk;

/* For the bytes of @input from @start, where it must stand unless it is seekable, to @end. */
EmberChunkSupply *ember_chunk_supply_new (EmberInput *input, guint64 start, guint64 end);
/* No chunk may be held any more. */
void ember_chunk_supply_free (EmberChunkSupply *supply);

/* These have one holder. The next block has the size 0 at the end; a blank one is to be filled. */
EmberChunk *ember_chunk_supply_next (EmberChunkSupply *supply);
EmberChunk *ember_chunk_supply_blank (EmberChunkSupply *supply);
void ember_chunk_release (EmberChunk *chunk);

/* The bytes of all chunks that are held. */
gsize ember_chunk_supply_get_held (const EmberChunkSupply *supply);
