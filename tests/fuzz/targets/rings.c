/* The rings that a recorded program writes: those of its allocations, and those of its marks. An
 * input is a byte that says whether allocations are sampled, and then steps: a byte, and a part. */
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "fuzz/recording.h"
#include "record/allocations/streams.h"
#include "record/marks/frames.h"
#include "record/marks/ring.h"

#define STEP_NS 4000000
#define MARK_TAIL_WORD 1

/* The rest of a step's byte picks a ring or a process. */
typedef enum {
  ALLOCATIONS,
  MARKS,
  MARKS_AND_TAIL, /* the program also writes over its position */
  FORK,
  EXEC,
  EXIT,
  COMMIT,
  N_STEPS = 8
} Step;

typedef struct {
  EmberIngest *ingest;
  EmberHeap *heap;
  EmberStreams *streams;
  EmberMarkReader reader;
  EmberMarkRing *ring; /* NULL until it is needed */
  guint32 *shared;
  guint64 now_ns;
} Recorder;

static void
free_chunk (gpointer data, EmberChunk *chunk)
{
  g_free (chunk);
}

static void
greet (gpointer data, EmberProcessId process, gboolean is_bypassed)
{
  g_assert_cmpuint (process, <, ((const EmberProfile *) data)->n_processes);
}

static void
vacate (gpointer data, guint32 ring)
{
  g_assert_cmpuint (ring, <, EMBER_HEAP_N_RINGS);
}

static void
add_allocations (Recorder *recorder, guint32 ring, FuzzInput bytes)
{
  gsize n_words = bytes.size / sizeof (guint64);
  EmberChunk *chunk = g_malloc (sizeof *chunk + n_words * sizeof (guint64));

  *chunk = (EmberChunk){ ring, recorder->now_ns - STEP_NS, recorder->now_ns + STEP_NS, n_words };
  memcpy (chunk->words, bytes.data, n_words * sizeof (guint64));
  ember_streams_add (recorder->streams, chunk);
}

static gsize
get_mapped_size (void)
{
  return (gsize) sysconf (_SC_PAGESIZE) * 2;
}

static void
add_marks (Recorder *recorder, guint32 scope, FuzzInput bytes, gboolean sets_tail)
{
  guint32 page = (guint32) sysconf (_SC_PAGESIZE);

  if (recorder->ring == NULL) {
    int fd;

    recorder->ring = ember_mark_ring_new (page, &fd);
    g_assert_nonnull (recorder->ring);
    recorder->shared = mmap (NULL, get_mapped_size (), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    close (fd);
  }

  guint32 *tail = &recorder->shared[MARK_TAIL_WORD];
  guint8 *body = (guint8 *) recorder->shared + page;
  if (sets_tail)
    *tail = (guint32) fuzz_take (&bytes, 4);
  while (bytes.size > 0) {
    FuzzInput piece = fuzz_take_bytes (&bytes, page - *tail % page);

    memcpy (body + *tail % page, piece.data, piece.size);
    *tail = (*tail + piece.size) % page;
  }

  gint32 pid = ember_mark_ring_peek_pid (recorder->ring);
  EmberMarkHaul haul = ember_mark_ring_empty (recorder->ring);

  recorder->reader.end_ns = (gint64) recorder->now_ns;
  ember_mark_reader_read (
      &recorder->reader,
      (EmberSysprofScope){ ember_ingest_find_process (recorder->ingest, pid), scope }, haul.bytes,
      haul.size);
  g_free (haul.bytes);
}

static void
change_process (Recorder *recorder, EmberPerfKind kind, gint32 pid)
{
  ember_ingest_add (recorder->ingest,
                    &(EmberPerfRecord){ .kind = kind,
                                        .time_ns = recorder->now_ns,
                                        .pid = pid,
                                        .tid = pid,
                                        .task = { pid, pid, FUZZ_PID, FUZZ_PID, "other", TRUE } });
}

static void
take_step (Recorder *recorder, Step step, guint32 which, FuzzInput bytes)
{
  static const EmberPerfKind changes[] = {
    [FORK] = EMBER_PERF_FORK, [EXEC] = EMBER_PERF_NAME, [EXIT] = EMBER_PERF_EXIT
  };

  recorder->now_ns += STEP_NS;
  if (step == ALLOCATIONS)
    add_allocations (recorder, which, bytes);
  ember_streams_advance (recorder->streams, recorder->ingest, recorder->now_ns);
  if (step == MARKS || step == MARKS_AND_TAIL) {
    add_marks (recorder, which, bytes, step == MARKS_AND_TAIL);
  } else if (step >= FORK && step <= EXIT) {
    change_process (recorder, changes[step], FUZZ_PID + (gint32) which);
  } else if (step == COMMIT) {
    ember_heap_flush (recorder->heap);
    ember_ingest_flush (recorder->ingest, recorder->now_ns, FALSE);
  }
  ember_streams_reap (recorder->streams, recorder->ingest);
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  static const EmberStreamsHost host = { free_chunk, greet, vacate };
  FuzzInput input = { data, size };
  g_autoptr (EmberProfile) profile = NULL;
  g_autoptr (EmberIngest) ingest = fuzz_begin_recording (&profile, (EmberIngestOptions){ 0 });
  g_autoptr (EmberHeap) heap = ember_heap_new (profile);
  g_autoptr (EmberSysprofTimeline) timeline = ember_sysprof_timeline_new (profile);
  Recorder recorder = {
    .ingest = ingest,
    .heap = heap,
    .streams = ember_streams_new (profile, heap, fuzz_take (&input, 1) % 2 * 4096, &host, profile),
    .reader = { .profile = profile, .timeline = timeline, .start_ns = FUZZ_START_NS },
    .now_ns = FUZZ_START_NS,
  };

  while (input.size > 0) {
    guint32 byte = (guint32) fuzz_take (&input, 1);

    take_step (&recorder, byte % N_STEPS, byte / N_STEPS % 4, fuzz_take_part (&input));
  }
  take_step (&recorder, COMMIT, 0, input);
  ember_streams_free (recorder.streams);
  if (recorder.ring != NULL) {
    munmap (recorder.shared, get_mapped_size ());
    ember_mark_ring_free (recorder.ring);
  }

  ember_heap_finish (heap);
  ember_ingest_flush (ingest, recorder.now_ns, TRUE);
  ember_profile_freeze (profile);
  fuzz_use_profile (profile, (FuzzInput){ data, size });
  return 0;
}
