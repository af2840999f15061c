#include "import/perf-data/stream.h"

#include <glib/gi18n.h>
#include <zstd.h>

#include "import/perf-data/tracepoints.h"

#define MAX_RECORD_SIZE ((gsize) 64 << 10)
/* A chunk has room before its block for the record that the block before ended in. */
#define BLOCK_SIZE ((gsize) 1 << 20)
#define CHUNK_SIZE (MAX_RECORD_SIZE + BLOCK_SIZE)
/* Merely to read a file of stack copies takes as long as to unwind them, so a thread does that. */
#define N_BLOCKS_AHEAD 8
/* perf's own types begin at 64, and a few are added each year. */
#define MAX_PLAUSIBLE_TYPE 1024
/* Those of Android's simpleperf, which writes this format too, begin here. */
#define SIMPLEPERF_TYPES 32768U

struct _EmberChunk {
  EmberPerfStream *stream;
  EmberChunk *next_spare;
  gsize n_holders;
  guint64 offset; /* of its block, in the input */
  gsize size;     /* that the block should have; once read, that it has */
  _Alignas(64) guint8 bytes[CHUNK_SIZE];
};

/* Bytes that have yet to be split. */
typedef struct {
  EmberChunk *chunk;
  gsize start;
  gsize end;
} Window;

struct _EmberPerfStream {
  EmberInput *input;
  EmberPerfHeader *header;
  guint64 offset; /* in the input, of the end of the outer window */
  guint64 end;
  guint64 record_offset;

  GThreadPool *reader; /* NULL unless the input is seekable, and large */
  GAsyncQueue *read;
  guint n_ahead;
  guint64 ahead_offset; /* of the next block to ask for */

  Window outer;
  Window inner;   /* what compressed records held; their borders are not its records' */
  Window *source; /* of the last record */
  ZSTD_DStream *zstd;
  ZSTD_inBuffer packed; /* in the outer window */
  gboolean may_have_more;

  EmberChunk *spare;
  gsize n_in_use;
  EmberStreamEnd state;
  const char *cause;
};

static EmberChunk *
chunk_new (EmberPerfStream *stream)
{
  EmberChunk *chunk = stream->spare;

  if (chunk != NULL)
    stream->spare = chunk->next_spare;
  else
    chunk = g_aligned_alloc (1, sizeof *chunk, _Alignof(EmberChunk));
  chunk->stream = stream;
  chunk->n_holders = 1;
  stream->n_in_use++;
  return chunk;
}

void
ember_chunk_release (EmberChunk *chunk)
{
  if (--chunk->n_holders > 0)
    return;
  chunk->next_spare = chunk->stream->spare;
  chunk->stream->spare = chunk;
  chunk->stream->n_in_use--;
}

EmberChunk *
ember_perf_stream_hold (EmberPerfStream *stream)
{
  stream->source->chunk->n_holders++;
  return stream->source->chunk;
}

gsize
ember_perf_stream_get_held (const EmberPerfStream *stream)
{
  return (stream->n_in_use - stream->n_ahead) * CHUNK_SIZE;
}

static void
read_block (EmberPerfStream *stream, EmberChunk *chunk)
{
  guint8 *block = chunk->bytes + MAX_RECORD_SIZE;
  gsize done = 0;

  if (ember_input_is_seekable (stream->input)) {
    if (chunk->size > 0 && ember_input_read_at (stream->input, chunk->offset, block, chunk->size))
      done = chunk->size;
  } else {
    for (gsize n; (n = ember_input_fill (stream->input, 1)) > 0 && done < chunk->size; done += n) {
      n = MIN (n, chunk->size - done);
      memcpy (block + done, ember_input_take (stream->input, n), n);
    }
  }
  chunk->size = done;
}

static void
read_ahead (gpointer chunk, gpointer data)
{
  EmberPerfStream *stream = data;

  read_block (stream, chunk);
  g_async_queue_push (stream->read, chunk);
}

/* Gives the input back to this thread. */
static void
stop_reader (EmberPerfStream *stream)
{
  if (stream->reader == NULL)
    return;
  g_thread_pool_free (g_steal_pointer (&stream->reader), FALSE, TRUE);
  for (; stream->n_ahead > 0; stream->n_ahead--)
    ember_chunk_release (g_async_queue_pop (stream->read));
}

EmberPerfStream *
ember_perf_stream_new (EmberInput *input, guint64 start, guint64 end, EmberPerfHeader *header)
{
  EmberPerfStream *stream = g_new0 (EmberPerfStream, 1);

  stream->input = input;
  stream->header = header;
  stream->offset = stream->ahead_offset = start;
  stream->end = end;
  stream->outer.chunk = chunk_new (stream);
  stream->read = g_async_queue_new ();
  if (ember_input_is_seekable (input) && ember_input_get_size (input) > N_BLOCKS_AHEAD * BLOCK_SIZE)
    stream->reader = g_thread_pool_new (read_ahead, stream, 1, TRUE, NULL);
  return stream;
}

void
ember_perf_stream_free (EmberPerfStream *stream)
{
  stop_reader (stream);
  g_async_queue_unref (stream->read);
  ember_chunk_release (stream->outer.chunk);
  g_clear_pointer (&stream->inner.chunk, ember_chunk_release);
  while (stream->spare != NULL) {
    EmberChunk *chunk = stream->spare;
    stream->spare = chunk->next_spare;
    g_aligned_free (chunk);
  }
  ZSTD_freeDStream (stream->zstd);
  g_free (stream);
}

EmberStreamEnd
ember_perf_stream_get_end (const EmberPerfStream *stream, guint64 *offset, const char **cause)
{
  *offset = stream->record_offset;
  *cause = stream->cause;
  return stream->state;
}

static gpointer
stop (EmberPerfStream *stream, EmberStreamEnd state, const char *cause)
{
  stop_reader (stream);
  if (stream->state == EMBER_STREAM_WHOLE) {
    stream->state = state;
    stream->cause = cause;
  }
  return NULL;
}

/* Moves what is left in @window, which is less than a record, to just before @chunk's block. */
static void
move_on (Window *window, EmberChunk *chunk, gsize block_size)
{
  gsize left = window->end - window->start;

  memcpy (chunk->bytes + MAX_RECORD_SIZE - left, window->chunk->bytes + window->start, left);
  ember_chunk_release (window->chunk);
  *window = (Window){ chunk, MAX_RECORD_SIZE - left, MAX_RECORD_SIZE + block_size };
}

static EmberChunk *
plan_block (EmberPerfStream *stream)
{
  EmberChunk *chunk = chunk_new (stream);
  guint64 end = stream->end;

  if (ember_input_is_seekable (stream->input))
    end = MIN (end, ember_input_get_size (stream->input));
  chunk->offset = stream->ahead_offset;
  chunk->size = MIN (BLOCK_SIZE, end - MIN (end, chunk->offset));
  stream->ahead_offset += chunk->size;
  return chunk;
}

static gboolean
read_more (EmberPerfStream *stream)
{
  EmberChunk *chunk;

  if (stream->reader != NULL) {
    /* In batches, as waking the thread has its price too. */
    if (stream->n_ahead <= N_BLOCKS_AHEAD / 2)
      for (; stream->n_ahead < N_BLOCKS_AHEAD; stream->n_ahead++)
        g_thread_pool_push (stream->reader, plan_block (stream), NULL);
    chunk = g_async_queue_pop (stream->read);
    stream->n_ahead--;
  } else {
    chunk = plan_block (stream);
    read_block (stream, chunk);
  }
  move_on (&stream->outer, chunk, chunk->size);
  stream->offset += chunk->size;
  return chunk->size > 0 && ember_input_watch (stream->input, chunk->size);
}

/* NULL unless the window has all of the next record. */
static const struct perf_event_header *
split (EmberPerfStream *stream, Window *window)
{
  struct perf_event_header header;

  if (window->end - window->start < sizeof header)
    return NULL;

  guint8 *bytes = window->chunk->bytes + window->start;
  memcpy (&header, bytes, sizeof header);
  if (header.size < sizeof header)
    return stop (stream, EMBER_STREAM_DAMAGED, _ ("a record has no size"));
  if (header.type == 0 || (header.type & ~SIMPLEPERF_TYPES) > MAX_PLAUSIBLE_TYPE)
    return stop (stream, EMBER_STREAM_DAMAGED, _ ("something that is no record begins"));
  if (window->end - window->start < header.size)
    return NULL;

  /* Only records of odd sizes put others out of line. Those are never held, and what is held has
   * moved back as far, so the bytes just before this one are free. */
  gsize excess = window->start % sizeof (guint64);
  if (G_UNLIKELY (excess != 0))
    bytes = memmove (bytes - excess, bytes, header.size);
  window->start += header.size;
  stream->source = window;
  return (gconstpointer) bytes;
}

/* Passes @size bytes that follow a record, and appends them to @kept unless that is NULL. */
static void
pass_payload (EmberPerfStream *stream, guint64 size, GByteArray *kept)
{
  Window *window = &stream->outer;

  while (size > 0) {
    if (window->start == window->end && !read_more (stream)) {
      stop (stream, EMBER_STREAM_CUT, NULL);
      return;
    }

    gsize part = MIN (size, window->end - window->start);
    if (kept != NULL)
      g_byte_array_append (kept, window->chunk->bytes + window->start, (guint) part);
    window->start += part;
    size -= part;
  }
}

static void
read_tracing_data (EmberPerfStream *stream, guint32 size)
{
  g_autoptr (GByteArray) bytes = size <= EMBER_MAX_RECORD_BYTES ? g_byte_array_new () : NULL;

  pass_payload (stream, size, bytes);
  if (bytes != NULL && bytes->len > 0) {
    EmberCursor cursor = ember_cursor_of (bytes->data, bytes->len);
    ember_tracepoints_take (stream->header->tracepoints, &cursor);
  }
}

static void
begin_unpacking (EmberPerfStream *stream, EmberCursor *cursor, guint64 size)
{
  gconstpointer bytes = ember_cursor_take (cursor, size, 1);

  if (cursor->overrun) {
    stop (stream, EMBER_STREAM_DAMAGED, _ ("a compressed record is malformed"));
    return;
  }
  if (stream->zstd == NULL) {
    stream->zstd = ZSTD_createDStream ();
    stream->inner.chunk = chunk_new (stream);
  }
  stream->packed = (ZSTD_inBuffer){ bytes, size, 0 };
  stream->may_have_more = TRUE;
}

static void
unpack_more (EmberPerfStream *stream)
{
  Window *window = &stream->inner;

  if (window->end == CHUNK_SIZE)
    move_on (window, chunk_new (stream), 0);

  ZSTD_outBuffer room = { window->chunk->bytes, CHUNK_SIZE, window->end };
  if (ZSTD_isError (ZSTD_decompressStream (stream->zstd, &room, &stream->packed)))
    stop (stream, EMBER_STREAM_DAMAGED, _ ("compressed records cannot be unpacked"));
  if (!ember_input_expand (stream->input, room.pos - window->end))
    stop (stream, EMBER_STREAM_CUT, NULL);
  window->end = room.pos;
  stream->may_have_more = stream->packed.pos < stream->packed.size || room.pos == room.size;
}

/* Returns whether @record only wraps or announces other bytes. */
static gboolean
open_wrapper (EmberPerfStream *stream, const struct perf_event_header *record)
{
  EmberCursor cursor = ember_cursor_of (record + 1, record->size - sizeof *record);

  switch (record->type) {
  case EMBER_PERF_DATA_COMPRESSED:
    begin_unpacking (stream, &cursor, ember_cursor_get_left (&cursor));
    return TRUE;
  case EMBER_PERF_DATA_COMPRESSED2:
    begin_unpacking (stream, &cursor, ember_cursor_take_u64 (&cursor));
    return TRUE;
  case EMBER_PERF_DATA_TRACING_DATA:
    read_tracing_data (stream, ember_cursor_take_u32 (&cursor));
    return TRUE;
  case EMBER_PERF_DATA_AUXTRACE:
    stream->header->has_auxtrace = TRUE;
    pass_payload (stream, ember_cursor_take_u64 (&cursor), NULL);
    return TRUE;
  default:
    return FALSE;
  }
}

static gpointer
note_end (EmberPerfStream *stream)
{
  gboolean is_whole = stream->outer.start == stream->outer.end &&
                      stream->inner.start == stream->inner.end &&
                      (stream->end == G_MAXUINT64 || stream->offset == stream->end);

  return stop (stream, is_whole ? EMBER_STREAM_WHOLE : EMBER_STREAM_CUT, NULL);
}

const struct perf_event_header *
ember_perf_stream_next (EmberPerfStream *stream)
{
  while (stream->state == EMBER_STREAM_WHOLE) {
    const struct perf_event_header *record = split (stream, &stream->inner);

    if (record != NULL || stream->state != EMBER_STREAM_WHOLE)
      return record;
    if (stream->may_have_more) {
      unpack_more (stream);
      continue;
    }

    stream->record_offset = stream->offset - (stream->outer.end - stream->outer.start);
    record = split (stream, &stream->outer);
    if (record != NULL && !open_wrapper (stream, record))
      return record;
    if (record == NULL && stream->state == EMBER_STREAM_WHOLE && !read_more (stream))
      return note_end (stream);
  }
  return NULL;
}
