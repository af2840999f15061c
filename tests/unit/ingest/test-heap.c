/* The books of the heap against a plain model, and the rings' reader against any bytes. */
#include "record/allocations/streams.h"

#define N_PROCESSES 2
#define N_ADDRESSES 300
#define N_STACKS 7
#define PID 100

static guint64
sum_metric (const EmberProfile *profile, const char *name, EmberStackId stack)
{
  const EmberMetric *metric = &profile->metrics[ember_profile_find_metric (profile, name)];
  const EmberSeries *series = &profile->series[metric->series];
  guint64 sum = 0;

  for (gsize i = 0; i < series->len; i++)
    sum +=
        stack == EMBER_NONE || series->stack[i] == stack ? series->weights[metric->column][i] : 0;
  return sum;
}

static void
test_matches_a_plain_model (void)
{
  g_autoptr (EmberProfile) profile = ember_profile_new ();
  g_autoptr (EmberHeap) heap = ember_heap_new (profile);
  EmberAllocation blocks[N_PROCESSES][N_ADDRESSES] = { 0 };
  guint64 allocated[N_STACKS] = { 0 }, held[N_STACKS] = { 0 }, at_peak[N_STACKS] = { 0 };
  guint64 all_held = 0, peak = 0;

  for (guint i = 0; i < N_PROCESSES; i++) {
    EmberProcessId process = ember_profile_add_process (profile, &(EmberProcess){ .name = "p" });
    ember_profile_add_thread (profile, &(EmberThread){ .process = process, .name = "t" });
  }
  for (gint64 time_ns = 0; time_ns < 2000 * EMBER_HEAP_STEP_NS;
       time_ns += EMBER_HEAP_STEP_NS / 50) {
    guint32 process = (guint32) g_test_rand_int_range (0, N_PROCESSES);
    gint32 index = g_test_rand_int_range (0, N_ADDRESSES);
    EmberAllocation *block = &blocks[process][index];
    guint64 address = 16 * (guint64) (index + 1);

    held[block->stack] -= block->bytes;
    all_held -= block->bytes;
    if (g_test_rand_bit ()) {
      g_assert_cmpint (ember_heap_release (heap, process, address, time_ns, NULL), ==,
                       block->address != 0);
      *block = (EmberAllocation){ 0 };
      continue;
    }
    *block = (EmberAllocation){ time_ns,
                                process,
                                (guint32) g_test_rand_int_range (0, N_STACKS),
                                address,
                                (guint64) g_test_rand_int_range (0, 1000),
                                1 };
    ember_heap_allocate (heap, block);
    allocated[block->stack] += block->bytes;
    held[block->stack] += block->bytes;
    all_held += block->bytes;
    if (all_held > peak) {
      peak = all_held;
      memcpy (at_peak, held, sizeof held);
    }
  }
  ember_heap_end_process (heap, 0, 2000 * EMBER_HEAP_STEP_NS, FALSE);
  ember_heap_finish (heap);

  for (EmberStackId stack = 0; stack < N_STACKS; stack++) {
    g_assert_cmpuint (sum_metric (profile, EMBER_METRIC_ALLOCATED, stack), ==, allocated[stack]);
    g_assert_cmpuint (sum_metric (profile, EMBER_METRIC_LEAKED, stack), ==, held[stack]);
    g_assert_cmpuint (sum_metric (profile, EMBER_METRIC_PEAK, stack), ==, at_peak[stack]);
  }
  g_assert_cmpuint (profile->series[0].len, <=, 2100 * N_PROCESSES * N_STACKS);
}

static void
free_chunk (gpointer data, EmberChunk *chunk)
{
  g_free (chunk);
}

static void
greet (gpointer data, EmberProcessId process, gboolean is_bypassed)
{
  g_assert_cmpuint (process, <, ((EmberProfile *) data)->n_processes);
}

static void
vacate (gpointer data, guint32 ring)
{
  g_assert_cmpuint (ring, <, 3);
}

static EmberChunk *
make_chunk (guint32 ring, guint64 time_ns)
{
#define TAG(...) ((EmberHeapTag){ .tid = PID, __VA_ARGS__ }).word
  const guint64 words[] = {
    TAG (.kind = EMBER_HEAP_HELLO),
    time_ns,
    PID,
    TAG (.kind = EMBER_HEAP_ALLOCATE, .n_frames = 2),
    time_ns,
    16,
    100 << 16 | 5,
    0x1000,
    0x2000,
    TAG (.kind = EMBER_HEAP_RESIZE),
    time_ns,
    16,
    TAG (.kind = EMBER_HEAP_RESTORE),
    time_ns,
    16,
    TAG (.kind = EMBER_HEAP_ALLOCATE),
    time_ns,
    32,
    10 << 16 | 5,
    TAG (.kind = EMBER_HEAP_RELEASE),
    time_ns,
    32,
  };
  EmberChunk *chunk = g_malloc (sizeof *chunk + sizeof words);

  *chunk = (EmberChunk){ ring, time_ns, time_ns + 1000, G_N_ELEMENTS (words) };
  memcpy (chunk->words, words, sizeof words);
  return chunk;
}

static EmberProfile *
read_chunks (guint n_chunks, guint n_faults)
{
  static const EmberStreamsHost host = { free_chunk, greet, vacate };
  EmberProfile *profile = ember_profile_new ();
  g_autoptr (EmberHeap) heap = ember_heap_new (profile);
  g_autoptr (EmberIngest) ingest = ember_ingest_new (
      profile, &(EmberIngestOptions){ .frequency_hz = 1 }, &(EmberIngestHost){ 0 }, NULL);
  EmberStreams *streams = ember_streams_new (profile, heap, 0, &host, profile);

  ember_ingest_describe_process (ingest, PID, "program");
  ember_ingest_describe_thread (ingest, PID, PID, "program");
  for (guint64 i = 0; i < n_chunks; i++) {
    EmberChunk *chunk = make_chunk (i % 3, i * 1000);

    for (guint j = 0; j < n_faults; j++)
      ((guint8 *) chunk->words)[g_test_rand_int_range (0, (gint32) chunk->n_words * 8)] ^=
          (guint8) (1 << g_test_rand_int_range (0, 8));
    chunk->n_words -= n_faults > 0 ? (gsize) g_test_rand_int_range (0, 8) : 0;
    ember_streams_add (streams, chunk);
    ember_streams_advance (streams, ingest, i * 1000);
  }
  ember_streams_advance (streams, ingest, G_MAXUINT64);
  ember_streams_free (streams);
  ember_heap_finish (heap);
  return profile;
}

static void
test_reads_sound_records (void)
{
  g_autoptr (EmberProfile) profile = read_chunks (1, 0);

  g_assert_cmpuint (sum_metric (profile, EMBER_METRIC_ALLOCATED, EMBER_NONE), ==, 110);
  g_assert_cmpuint (sum_metric (profile, EMBER_METRIC_ALLOCATIONS, EMBER_NONE), ==, 2);
  g_assert_cmpuint (sum_metric (profile, EMBER_METRIC_LEAKED, EMBER_NONE), ==, 100);
  g_assert_cmpuint (ember_profile_get_diagnostic (profile, EMBER_DIAGNOSTIC_BAD_ALLOCATIONS), ==,
                    0);
}

static void
test_damaged_records_leave_a_sound_profile (void)
{
  g_autoptr (EmberProfile) profile = read_chunks (3000, 3);

  g_assert_cmpuint (ember_profile_get_diagnostic (profile, EMBER_DIAGNOSTIC_BAD_ALLOCATIONS), >, 0);
  g_assert_cmpuint (profile->n_threads, ==, 1);
  for (const EmberSeries *series = profile->series; series < profile->series + 3; series++) {
    g_assert_cmpuint (series->len, >, 0);
    for (gsize i = 0; i < series->len; i++) {
      g_assert_cmpuint ((guint64) series->time_ns[i], <=, 3000 * 1000);
      g_assert_cmpuint (series->stack[i], <, profile->n_stacks);
    }
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/heap/matches-a-plain-model", test_matches_a_plain_model);
  g_test_add_func ("/heap/reads-sound-records", test_reads_sound_records);
  g_test_add_func ("/heap/damaged-records", test_damaged_records_leave_a_sound_profile);
  return g_test_run ();
}
