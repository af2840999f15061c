#include "import/perf-data/stream.h"

#include <glib/gi18n.h>
#include <zstd.h>

#include "import/perf-data/tracepoints.h"

/* Small enough to stay in the CPU's cache, and several times the largest record. */
#define CHUNK_SIZE ((gsize) 512 << 10)
#define MAX_RECORD_SIZE ((gsize) 64 << 10)
/* perf's own types begin at 64, and a few are added each year. */
#define MAX_PLAUSIBLE_TYPE 1024

struct _EmberChunk {
  EmberPerfStream *stream;
  EmberChunk *next_spare;
  gsize n_holders;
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
  return stream->n_in_use * CHUNK_SIZE;
}

EmberPerfStream *
ember_perf_stream_new (EmberInput *input, guint64 start, guint64 end, EmberPerfHeader *header)
{
  EmberPerfStream *stream = g_new0 (EmberPerfStream, 1);

  stream->input = input;
  stream->header = header;
  stream->offset = start;
  stream->end = end;
  stream->outer.chunk = chunk_new (stream);
  return stream;
}

void
ember_perf_stream_free (EmberPerfStream *stream)
{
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
  if (stream->state == EMBER_STREAM_WHOLE) {
    stream->state = state;
    stream->cause = cause;
  }
  return NULL;
}

/* Sees to it that a record which begins in @window can end there. */
static void
make_room (EmberPerfStream *stream, Window *window)
{
  if (window->start + MAX_RECORD_SIZE <= CHUNK_SIZE)
    return;

  Window old = *window;
  *window = (Window){ chunk_new (stream), 0, old.end - old.start };
  memcpy (window->chunk->bytes, old.chunk->bytes + old.start, window->end);
  ember_chunk_release (old.chunk);
}

static gboolean
read_more (EmberPerfStream *stream)
{
  Window *window = &stream->outer;

  make_room (stream, window);

  guint8 *room = window->chunk->bytes + window->end;
  gsize size = MIN (CHUNK_SIZE - window->end, stream->end - stream->offset);
  if (ember_input_is_seekable (stream->input)) {
    guint64 total = ember_input_get_size (stream->input);

    size = MIN (size, total - MIN (total, stream->offset));
    if (size > 0 && !ember_input_read_at (stream->input, stream->offset, room, size))
      size = 0;
  } else {
    gsize available;

    ember_input_peek (stream->input, 1, &available);
    size = MIN (size, available);
    if (size > 0)
      memcpy (room, ember_input_take (stream->input, size), size);
  }
  window->end += size;
  stream->offset += size;
  return size > 0;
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
  if (header.type == 0 || header.type > MAX_PLAUSIBLE_TYPE)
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
  g_autoptr (GByteArray) bytes = size <= EMBER_PERF_DATA_MAX_SECTION ? g_byte_array_new () : NULL;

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

  make_room (stream, window);

  ZSTD_outBuffer room = { window->chunk->bytes, CHUNK_SIZE, window->end };
  if (ZSTD_isError (ZSTD_decompressStream (stream->zstd, &room, &stream->packed)))
    stop (stream, EMBER_STREAM_DAMAGED, _ ("compressed records cannot be unpacked"));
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

  return is_whole ? NULL : stop (stream, EMBER_STREAM_CUT, NULL);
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
