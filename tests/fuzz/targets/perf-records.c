/* The kernel's ring, the decoding and ordering of its records, and all that a recording makes of
 * them. An input is a byte of options, a layout for the first event, and the ring's content. */
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "fuzz/recording.h"
#include "perf/order.h"
#include "perf/ring.h"

#define RING_BYTES 8192
#define CONTEXT (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU)
#define WHOLE (CONTEXT | PERF_SAMPLE_IP | PERF_SAMPLE_CALLCHAIN)
#define GROUP (PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_RUNNING)

enum {
  WHOLE_SYSTEM = 1 << 0,
  IN_PID_NAMESPACE = 1 << 1,
  WITH_WAITS = 1 << 2,
  ON_ARM64 = 1 << 3,
  LOSES_ONLY_SAMPLES = 1 << 4,
};

static const EmberIngestMetric readings[] = { { "cycles", EMBER_UNIT_COUNT },
                                              { "instructions", EMBER_UNIT_COUNT } };

/* A sample's identifier is its place here. */
static const struct {
  EmberIngestEvent event;
  EmberPerfLayout layout;
} events[] = {
  { .event = { .metric = { "page-faults", EMBER_UNIT_COUNT }, .period = 1 } },
  { { .metric = { EMBER_METRIC_CPU, EMBER_UNIT_NANOSECONDS },
      .role = EMBER_ROLE_TIMER,
      .readings = readings,
      .n_readings = G_N_ELEMENTS (readings) },
    { WHOLE | PERF_SAMPLE_READ, .read_format = GROUP } },
  { { .role = EMBER_ROLE_HANDOVER }, { CONTEXT | PERF_SAMPLE_READ, .read_format = GROUP } },
  { { .role = EMBER_ROLE_SWITCH }, { .sample_type = WHOLE | PERF_SAMPLE_RAW } },
  { { .role = EMBER_ROLE_SWITCH_BRIEF }, { .sample_type = WHOLE } },
  { { .role = EMBER_ROLE_WAKING, .wakee_offset = 8 }, { .sample_type = WHOLE | PERF_SAMPLE_RAW } },
  { { .role = EMBER_ROLE_WAKING_ANYWHERE, .wakee_offset = 8 },
    { .sample_type = CONTEXT | PERF_SAMPLE_RAW } },
};

typedef struct {
  EmberPerfLayout first_layout;
  EmberPerfOrder *order;
  EmberIngest *ingest;
  guint64 latest_ns;
} Recorder;

static void
decode (const struct perf_event_header *header, gpointer data)
{
  Recorder *recorder = data;
  FuzzInput bytes = { (const guint8 *) header, header->size };
  g_autofree struct perf_event_header *copy = fuzz_copy (bytes);
  EmberPerfRecord record;

  fuzz_take (&bytes, sizeof *header);

  guint32 event =
      header->type == PERF_RECORD_SAMPLE ? fuzz_take (&bytes, 8) % G_N_ELEMENTS (events) : 1;
  if (!ember_perf_decode (copy, event == 0 ? &recorder->first_layout : &events[event].layout,
                          &record))
    return;
  record.event = event;
  ember_ingest_foresee (recorder->ingest, &record);
  ember_perf_order_add (recorder->order, ember_perf_record_copy (&record, NULL, NULL));
}

/* The content starts shortly before the ring's end, so that a record wraps. */
static void
drain (Recorder *recorder, FuzzInput content, guint64 tail)
{
  static struct perf_event_mmap_page *control;
  static EmberRing *ring;
  gsize page = (gsize) sysconf (_SC_PAGESIZE);

  if (ring == NULL) {
    int fd = fuzz_new_file (content);

    g_assert_cmpint (ftruncate (fd, (off_t) (page + RING_BYTES)), ==, 0);
    control = mmap (NULL, page + RING_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    ring = ember_ring_new (fd, RING_BYTES, NULL);
  }

  guint8 *body = memset ((guint8 *) control + page, 0, RING_BYTES);
  control->data_tail = tail;
  control->data_head = tail + content.size;

  FuzzInput before = fuzz_take_bytes (&content, RING_BYTES - tail % RING_BYTES);
  memcpy (body + tail % RING_BYTES, before.data, before.size);
  memcpy (body, content.data, MIN (content.size, tail % RING_BYTES));
  ember_ring_drain (ring, decode, recorder);
  g_assert_cmpuint (ember_ring_get_fill (ring), ==, 0);
}

static void
ingest_record (const EmberPerfRecord *record, gpointer data)
{
  Recorder *recorder = data;

  /* As for a commit. */
  if (record->kind == EMBER_PERF_OTHER)
    ember_ingest_flush (recorder->ingest, record->time_ns, FALSE);
  ember_ingest_add (recorder->ingest, record);
  recorder->latest_ns = record->time_ns;
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  FuzzInput input = { data, size };
  guint64 flags = fuzz_take (&input, 1);
  g_autoptr (EmberProfile) profile = NULL;
  g_autoptr (EmberPerfOrder) order = ember_perf_order_new ();
  g_autoptr (EmberIngest) ingest = fuzz_begin_recording (
      &profile, (EmberIngestOptions){ .whole_system = (flags & WHOLE_SYSTEM) != 0,
                                      .in_pid_namespace = (flags & IN_PID_NAMESPACE) != 0,
                                      .arm64 = (flags & ON_ARM64) != 0 });
  Recorder recorder = { .order = order, .ingest = ingest };
  guint64 tail = 0 - fuzz_take (&input, 1) * 8;

  recorder.first_layout.read_format = fuzz_take (&input, 2);
  recorder.first_layout.sample_type = fuzz_take (&input, 4);
  recorder.first_layout.branch_sample_type = fuzz_take (&input, 8);
  recorder.first_layout.register_mask = fuzz_take (&input, 8);
  for (gsize i = 0; i < G_N_ELEMENTS (events); i++)
    ember_ingest_add_event (ingest, &events[i].event);
  if (flags & WITH_WAITS) {
    ember_ingest_add_waits (ingest, ember_profile_find_metric (profile, EMBER_METRIC_CPU), TRUE);
    ember_ingest_describe_state (ingest, FUZZ_PID, FUZZ_PID, TRUE);
  }
  ember_ingest_set_lost_only_samples (ingest, (flags & LOSES_ONLY_SAMPLES) != 0);

  drain (&recorder, input, tail);
  ember_perf_order_release (order, G_MAXUINT64, ingest_record, &recorder);
  ember_ingest_flush (ingest, recorder.latest_ns, TRUE);
  ember_profile_freeze (profile);
  fuzz_use_profile (profile, (FuzzInput){ data, size });
  return 0;
}
