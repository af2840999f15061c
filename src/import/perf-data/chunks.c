#include "import/perf-data/chunks.h"

#include <string.h>

/* A thread fetches these, from the disk or only into the page tables. */
#define N_BLOCKS_AHEAD 8

typedef struct _Chunk Chunk;
struct _Chunk {
  EmberChunk public;
  EmberChunkSupply *supply;
  Chunk *next_spare;
  guint64 offset;  /* of its block, in the input */
  guint64 stale;   /* unless 0, the end of the mapped block that it had before */
  guint8 *storage; /* NULL if it is mapped */
};

struct _EmberChunkSupply {
  EmberInput *input;
  const EmberFileMapping *mapping; /* or NULL */
  guint64 offset;                  /* of the next block to ask for */
  guint64 end;

  /* These are for a mapping. */
  GThreadPool *fetcher;
  GAsyncQueue *fetched;
  guint n_ahead;

  Chunk *spare[2]; /* by whether they are mapped */
  gsize n_in_use;
};

static Chunk *
chunk_new (EmberChunkSupply *supply, gboolean is_mapped)
{
  Chunk *chunk = supply->spare[is_mapped];

  if (chunk != NULL) {
    supply->spare[is_mapped] = chunk->next_spare;
    chunk->stale = chunk->offset + chunk->public.size;
  } else {
    chunk = g_new0 (Chunk, 1);
    chunk->supply = supply;
    chunk->public.is_mapped = is_mapped;
    if (!is_mapped) {
      chunk->storage = g_malloc (EMBER_CHUNK_SIZE);
      chunk->public.block = chunk->storage + EMBER_CHUNK_LEAD;
    }
  }
  chunk->public.size = 0;
  chunk->public.n_holders = 1;
  supply->n_in_use++;
  return chunk;
}

EmberChunk *
ember_chunk_supply_blank (EmberChunkSupply *supply)
{
  return &chunk_new (supply, FALSE)->public;
}

void
ember_chunk_release (EmberChunk *chunk)
{
  Chunk *self = (Chunk *) chunk;

  if (--chunk->n_holders > 0)
    return;
  self->next_spare = self->supply->spare[chunk->is_mapped];
  self->supply->spare[chunk->is_mapped] = self;
  self->supply->n_in_use--;
}

gsize
ember_chunk_supply_get_held (const EmberChunkSupply *supply)
{
  return (supply->n_in_use - supply->n_ahead) * EMBER_CHUNK_SIZE;
}

static guint64
start_of_block (guint64 offset)
{
  return offset - offset % EMBER_CHUNK_BLOCK;
}

static void
fetch_mapped (gpointer item, gpointer data)
{
  EmberChunkSupply *supply = data;
  Chunk *chunk = item;
  guint64 start = start_of_block (chunk->offset);

  /* A record that runs on into the next block may bring its own back, so each goes twice. */
  if (chunk->stale > 0) {
    guint64 from = start_of_block (MAX (chunk->stale - 1, EMBER_CHUNK_BLOCK) - EMBER_CHUNK_BLOCK);
    ember_file_mapping_unload (supply->mapping, from, chunk->stale - from);
  }
  if (chunk->public.size > 0)
    ember_file_mapping_load (supply->mapping, start, chunk->offset + chunk->public.size - start);
  g_async_queue_push (supply->fetched, chunk);
}

/* Returns how many of @size bytes there were. */
static gsize
read_block (EmberInput *input, guint64 offset, guint8 *block, gsize size)
{
  gsize done = 0;

  if (ember_input_is_seekable (input))
    return ember_input_read_at (input, offset, block, size) ? size : 0;
  for (gsize n; done < size && (n = ember_input_fill (input, 1)) > 0; done += n) {
    n = MIN (n, size - done);
    memcpy (block + done, ember_input_take (input, n), n);
  }
  return done;
}

EmberChunkSupply *
ember_chunk_supply_new (EmberInput *input, guint64 start, guint64 end)
{
  EmberChunkSupply *supply = g_new0 (EmberChunkSupply, 1);

  supply->input = input;
  supply->end = ember_input_is_seekable (input) ? MIN (end, ember_input_get_size (input)) : end;
  supply->offset = MIN (start, supply->end);
  if (supply->end - supply->offset > 2 * EMBER_CHUNK_BLOCK)
    supply->mapping = ember_input_map (input);
  if (supply->mapping != NULL) {
    supply->fetched = g_async_queue_new ();
    supply->fetcher = g_thread_pool_new (fetch_mapped, supply, 1, TRUE, NULL);
  }
  return supply;
}

void
ember_chunk_supply_free (EmberChunkSupply *supply)
{
  if (supply->mapping != NULL) {
    g_thread_pool_free (supply->fetcher, FALSE, TRUE);
    for (; supply->n_ahead > 0; supply->n_ahead--)
      ember_chunk_release (g_async_queue_pop (supply->fetched));
    g_async_queue_unref (supply->fetched);
    ember_file_mapping_unload (supply->mapping, 0, supply->end);
  }
  for (gsize i = 0; i < G_N_ELEMENTS (supply->spare); i++)
    while (supply->spare[i] != NULL) {
      g_autofree Chunk *chunk = supply->spare[i];

      supply->spare[i] = chunk->next_spare;
      g_free (chunk->storage);
    }
  g_free (supply);
}

static Chunk *
plan_block (EmberChunkSupply *supply)
{
  Chunk *chunk = chunk_new (supply, supply->mapping != NULL);
  gsize room = EMBER_CHUNK_BLOCK;

  if (supply->mapping != NULL) {
    /* The kernel maps a whole block at once, where it has one as a large page. */
    room -= supply->offset % EMBER_CHUNK_BLOCK;
    chunk->public.block =
        (guint8 *) ember_file_mapping_get_bytes (supply->mapping) + supply->offset;
  }
  chunk->offset = supply->offset;
  chunk->public.size = MIN (room, supply->end - supply->offset);
  supply->offset += chunk->public.size;
  return chunk;
}

EmberChunk *
ember_chunk_supply_next (EmberChunkSupply *supply)
{
  if (supply->mapping == NULL) {
    Chunk *chunk = plan_block (supply);

    chunk->public.size =
        read_block (supply->input, chunk->offset, chunk->public.block, chunk->public.size);
    return &chunk->public;
  }
  /* In batches, as waking the thread has its price too. */
  if (supply->n_ahead <= N_BLOCKS_AHEAD / 2)
    for (; supply->n_ahead < N_BLOCKS_AHEAD; supply->n_ahead++)
      g_thread_pool_push (supply->fetcher, plan_block (supply), NULL);
  supply->n_ahead--;
  return g_async_queue_pop (supply->fetched);
}
