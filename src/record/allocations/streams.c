#include "record/allocations/streams.h"

#include "record/allocations/records.h"

#define MAX_WRITERS 65536
#define LOOK_AHEAD_WORDS 48

typedef struct {
  EmberThreadId thread;
  EmberAllocation resized; /* what its last realloc() released; the address is 0 for nothing */
} Writer;

/* The records of one ring. */
typedef struct {
  guint32 ring;
  GQueue chunks;
  gsize at;        /* in the first chunk */
  gsize foreseen;  /* likewise */
  guint64 next_ns; /* of the next record */

  EmberProcessId process; /* EMBER_NONE before its greeting */
  gint32 pid;
  guint32 *stacks;     /* by their numbers, each plus one; NULL before the first */
  GHashTable *writers; /* by tid */
  gint32 last_tid;
  Writer *last_writer;
} Stream;

struct _EmberStreams {
  EmberProfile *profile;
  EmberHeap *heap;
  guint64 interval_bytes;
  EmberStreamsHost host;
  gpointer data;
  EmberIngest *ingest;
  guint64 start_ns;
  guint64 now_ns;
  guint64 n_bytes;
  GRand *random;
  GPtrArray *pending; /* those with records, the earliest last */
  GPtrArray *running; /* those with a process */
  Stream all[EMBER_HEAP_N_RINGS];
};

EmberStreams *
ember_streams_new (EmberProfile *profile, EmberHeap *heap, guint64 interval_bytes,
                   const EmberStreamsHost *host, gpointer data)
{
  EmberStreams *streams = g_new0 (EmberStreams, 1);

  streams->profile = profile;
  streams->heap = heap;
  streams->interval_bytes = interval_bytes;
  streams->host = *host;
  streams->data = data;
  streams->random = g_rand_new ();
  streams->pending = g_ptr_array_new ();
  streams->running = g_ptr_array_new ();
  for (guint32 i = 0; i < EMBER_HEAP_N_RINGS; i++)
    streams->all[i] = (Stream){ .ring = i, .process = EMBER_NONE };
  return streams;
}

static void
forget_process (EmberStreams *streams, Stream *stream)
{
  g_ptr_array_remove_fast (streams->running, stream);
  g_clear_pointer (&stream->stacks, g_free);
  g_clear_pointer (&stream->writers, g_hash_table_unref);
  stream->process = EMBER_NONE;
  stream->last_tid = 0;
}

void
ember_streams_free (EmberStreams *streams)
{
  for (Stream *stream = streams->all; stream < streams->all + EMBER_HEAP_N_RINGS; stream++) {
    forget_process (streams, stream);
    while (stream->chunks.head != NULL)
      streams->host.free_chunk (streams->data, g_queue_pop_head (&stream->chunks));
  }
  g_ptr_array_unref (streams->pending);
  g_ptr_array_unref (streams->running);
  g_rand_free (streams->random);
  g_free (streams);
}

/* A program's clock may be shifted or faked. */
static guint64
get_time (const EmberChunk *chunk, gsize at)
{
  return CLAMP (at + 1 < chunk->n_words ? chunk->words[at + 1] : 0, chunk->from_ns,
                chunk->until_ns);
}

static void
schedule (EmberStreams *streams, Stream *stream)
{
  guint place = streams->pending->len;

  stream->next_ns = get_time (stream->chunks.head->data, stream->at);
  while (place > 0 && ((Stream *) streams->pending->pdata[place - 1])->next_ns < stream->next_ns)
    place--;
  g_ptr_array_insert (streams->pending, (gint) place, stream);
}

void
ember_streams_add (EmberStreams *streams, EmberChunk *chunk)
{
  Stream *stream = &streams->all[chunk->ring];

  g_queue_push_tail (&stream->chunks, chunk);
  if (stream->chunks.length == 1)
    schedule (streams, stream);
}

static void
greet (EmberStreams *streams, Stream *stream, gint32 pid)
{
  forget_process (streams, stream);
  stream->pid = pid;
  stream->process = ember_ingest_find_process (streams->ingest, pid);
  if (stream->process == EMBER_NONE)
    return;
  stream->writers = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  g_ptr_array_add (streams->running, stream);
  streams->host.greet (streams->data, stream->process, FALSE);
}

static Writer *
get_writer (EmberStreams *streams, Stream *stream, gint32 tid)
{
  if (tid == stream->last_tid)
    return stream->last_writer;

  Writer *writer = g_hash_table_lookup (stream->writers, GINT_TO_POINTER (tid));
  if (writer == NULL) {
    if (g_hash_table_size (stream->writers) == MAX_WRITERS)
      g_hash_table_remove_all (stream->writers);
    writer = g_new0 (Writer, 1);
    g_hash_table_insert (stream->writers, GINT_TO_POINTER (tid), writer);
  }
  writer->thread = ember_ingest_find_thread (streams->ingest, stream->process, tid);
  stream->last_tid = tid;
  return stream->last_writer = writer;
}

/* A block that had one chance in n of being picked stands for n. Rounding at random keeps the
 * count free of bias. */
static void
weigh (EmberStreams *streams, EmberAllocation *allocation)
{
  guint64 interval = streams->interval_bytes;
  guint64 size = MAX (allocation->bytes, 1);

  if (size >= interval)
    return;
  allocation->count = interval / size + (g_rand_double (streams->random) * (double) size <
                                         (double) (interval % size));
  allocation->bytes = allocation->bytes > 0 ? interval : 0;
}

static gboolean
allocate (EmberStreams *streams, Stream *stream, const EmberHeapRecord *record, gint64 time_ns)
{
  static const EmberCut cuts[] = {
    [EMBER_HEAP_ROOT] = EMBER_N_CUTS,
    [EMBER_HEAP_NO_RULE] = EMBER_CUT_NO_UNWIND_INFO,
    [EMBER_HEAP_BAD_FRAME] = EMBER_CUT_BAD_FRAME,
    [EMBER_HEAP_TOO_DEEP] = EMBER_CUT_DEPTH,
  };

  if (stream->stacks == NULL)
    stream->stacks = g_new0 (guint32, EMBER_HEAP_N_STACKS);
  if (record->tag.n_frames > 0)
    stream->stacks[record->stack] =
        1 + ember_ingest_add_calls (streams->ingest, stream->process, record->frames,
                                    record->tag.n_frames, cuts[record->tag.end]);
  if (stream->stacks[record->stack] == 0)
    return FALSE;

  EmberAllocation allocation = { time_ns,
                                 get_writer (streams, stream, record->tag.tid)->thread,
                                 stream->stacks[record->stack] - 1,
                                 record->address,
                                 record->size,
                                 1 };
  weigh (streams, &allocation);
  if (allocation.bytes > G_MAXINT64 - streams->n_bytes)
    return FALSE;
  streams->n_bytes += allocation.bytes;
  ember_heap_allocate (streams->heap, &allocation);
  return TRUE;
}

static void
resize (EmberStreams *streams, Stream *stream, const EmberHeapRecord *record, gint64 time_ns)
{
  EmberAllocation *resized = &get_writer (streams, stream, record->tag.tid)->resized;

  if (record->tag.kind == EMBER_HEAP_RESIZE &&
      ember_heap_release (streams->heap, stream->process, record->address, time_ns, resized))
    return;
  resized->time_ns = time_ns;
  if (record->tag.kind == EMBER_HEAP_RESTORE && resized->address == record->address)
    ember_heap_allocate (streams->heap, resized);
  resized->address = 0;
}

/* FALSE if the record cannot be true. */
static gboolean
enter (EmberStreams *streams, Stream *stream, const EmberHeapRecord *record)
{
  gint64 time_ns = (gint64) (streams->now_ns - streams->start_ns);

  if (record->tag.kind == EMBER_HEAP_HELLO)
    greet (streams, stream, (gint32) record->address);
  else if (stream->process == EMBER_NONE)
    ember_profile_count (streams->profile, EMBER_DIAGNOSTIC_MISSED_ALLOCATIONS, 1);
  else if (record->tag.kind == EMBER_HEAP_ALLOCATE)
    return allocate (streams, stream, record, time_ns);
  else if (record->tag.kind == EMBER_HEAP_RELEASE)
    ember_heap_release (streams->heap, stream->process, record->address, time_ns, NULL);
  else if (record->tag.kind == EMBER_HEAP_BYPASSED)
    streams->host.greet (streams->data, stream->process, TRUE);
  else
    resize (streams, stream, record, time_ns);
  return TRUE;
}

/* A large heap's table is out of the cache, and waiting for it is most of the work. */
static void
look_ahead (const EmberStreams *streams, Stream *stream, const EmberChunk *chunk)
{
  EmberHeapRecord record;

  while (stream->foreseen < stream->at + LOOK_AHEAD_WORDS) {
    gsize length = ember_heap_record_read (chunk->words + stream->foreseen,
                                           chunk->n_words - stream->foreseen, &record);
    if (length == 0)
      return;
    ember_heap_foresee (streams->heap, stream->process, record.address);
    stream->foreseen += length;
  }
}

/* A chunk ends with a whole record, so the next is sound again whatever this one held. */
static void
read_until (EmberStreams *streams, Stream *stream, guint64 limit_ns, gboolean may_advance)
{
  stream->last_tid = 0; /* tids are reused */
  while (stream->chunks.head != NULL) {
    EmberChunk *chunk = stream->chunks.head->data;
    guint64 time_ns = get_time (chunk, stream->at);
    EmberHeapRecord record;

    if (time_ns > limit_ns)
      return;
    if (may_advance)
      streams->now_ns = MAX (streams->now_ns, time_ns);
    look_ahead (streams, stream, chunk);

    gsize length =
        ember_heap_record_read (chunk->words + stream->at, chunk->n_words - stream->at, &record);
    if (length == 0 || !enter (streams, stream, &record))
      ember_profile_count (streams->profile, EMBER_DIAGNOSTIC_BAD_ALLOCATIONS, 1);
    stream->at += length;
    if (length == 0 || stream->at == chunk->n_words) {
      streams->host.free_chunk (streams->data, g_queue_pop_head (&stream->chunks));
      stream->at = stream->foreseen = 0;
    }
  }
}

static void
use_ingest (EmberStreams *streams, EmberIngest *ingest)
{
  streams->ingest = ingest;
  streams->start_ns = ember_ingest_get_start_ns (ingest);
  streams->now_ns = MAX (streams->now_ns, streams->start_ns);
}

void
ember_streams_advance (EmberStreams *streams, EmberIngest *ingest, guint64 time_ns)
{
  GPtrArray *pending = streams->pending;

  use_ingest (streams, ingest);
  while (pending->len > 0 && ((Stream *) pending->pdata[pending->len - 1])->next_ns <= time_ns) {
    Stream *stream = g_ptr_array_remove_index (pending, pending->len - 1);
    const Stream *rival = pending->len > 0 ? pending->pdata[pending->len - 1] : NULL;

    read_until (streams, stream, rival != NULL ? MIN (rival->next_ns, time_ns) : time_ns, TRUE);
    if (stream->chunks.head != NULL)
      schedule (streams, stream);
  }
}

void
ember_streams_reap (EmberStreams *streams, EmberIngest *ingest)
{
  use_ingest (streams, ingest);
  for (guint i = streams->running->len; i > 0; i = MIN (i - 1, streams->running->len)) {
    Stream *stream = streams->running->pdata[i - 1];
    EmberProcessId process = stream->process;
    gint64 end_ns = streams->profile->processes[process].end_ns;

    if (end_ns == EMBER_STILL_RUNNING)
      continue;
    /* Only a clock that runs ahead leaves any. */
    if (stream->chunks.head != NULL) {
      g_ptr_array_remove (streams->pending, stream);
      read_until (streams, stream, G_MAXUINT64, FALSE);
    }

    EmberProcessId heir = ember_ingest_find_process (ingest, stream->pid);
    ember_heap_end_process (streams->heap, process, end_ns,
                            heir != EMBER_NONE && heir != process &&
                                streams->profile->processes[heir].start_ns == end_ns);
    forget_process (streams, stream);
    streams->host.vacate (streams->data, stream->ring);
  }
}

guint
ember_streams_count_running (const EmberStreams *streams)
{
  return streams->running->len;
}
