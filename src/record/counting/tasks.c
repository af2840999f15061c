#include "record/counting/tasks.h"

#include <string.h>
#include <sys/wait.h>

#include "events/proc.h"
#include "perf/record.h"
#include "perf/ring.h"
#include "record/system.h"

/* For some 2,700 and 580 records. With eight events, all rings of a CPU fit in what any user may
 * lock for it. */
#define TASK_RING_BYTES (128 * 1024)
#define COUNT_RING_BYTES (32 * 1024)

typedef struct {
  EmberTaskFeed *feed;
  EmberRing *ring;
  guint32 handle;
  gpointer source; /* NULL in a ring of births */
} Ring;

struct _EmberTaskFeed {
  EmberAccess *access;
  gint64 clock_lead_ns;
  GArray *task_rings; /* by the CPU's place in the list */
  GArray *count_rings;
  GArray *news;
};

typedef struct {
  struct perf_event_header header;
  guint32 pid;
  guint32 tid;
  EmberCount count;
  guint64 writer;
  guint64 time_ns;
} ReadRecord;

static void
clear_ring (gpointer data)
{
  ember_ring_free (((Ring *) data)->ring);
}

EmberTaskFeed *
ember_task_feed_new (EmberAccess *access)
{
  EmberTaskFeed *feed = g_new (EmberTaskFeed, 1);

  feed->access = access;
  feed->clock_lead_ns = ember_proc_read_clock_lead_ns ();
  feed->task_rings = g_array_new (FALSE, FALSE, sizeof (Ring));
  feed->count_rings = g_array_new (FALSE, FALSE, sizeof (Ring));
  feed->news = g_array_new (FALSE, FALSE, sizeof (EmberTaskNews));
  g_array_set_clear_func (feed->task_rings, clear_ring);
  g_array_set_clear_func (feed->count_rings, clear_ring);
  return feed;
}

void
ember_task_feed_free (EmberTaskFeed *feed)
{
  g_array_unref (feed->task_rings);
  g_array_unref (feed->count_rings);
  g_array_unref (feed->news);
  g_free (feed);
}

static int
open_ring (EmberTaskFeed *feed, int cpu, gpointer source)
{
  int fd;
  EmberRequest request = { .op = EMBER_OP_OPEN_COUNTER_RING, .cpu = cpu };
  EmberReply reply = ember_access_call (feed->access, request, &fd);

  if (reply.error != 0)
    return reply.error;

  Ring ring = { feed,
                ember_ring_new (fd,
                                (gsize) MAX (source != NULL ? COUNT_RING_BYTES : TASK_RING_BYTES,
                                             sysconf (_SC_PAGESIZE)),
                                NULL),
                (guint32) reply.handle, source };
  if (ring.ring == NULL)
    return ENOMEM;
  g_array_append_val (source != NULL ? feed->count_rings : feed->task_rings, ring);
  return 0;
}

int
ember_task_feed_watch (EmberTaskFeed *feed, gint32 tid, const GArray *cpus, EmberCountFlags flags)
{
  for (guint i = 0; i < cpus->len; i++) {
    int cpu = g_array_index (cpus, int, i);
    int error = i < feed->task_rings->len ? 0 : open_ring (feed, cpu, NULL);
    if (error != 0)
      return error;

    EmberRequest request = {
      .op = EMBER_OP_OPEN_COUNTER,
      .flags = flags | EMBER_COUNT_REPORT_TASKS,
      .ring = g_array_index (feed->task_rings, Ring, i).handle,
      .tid = tid,
      .cpu = cpu,
      .spec = EMBER_SPEC_DUMMY,
    };
    EmberReply reply = ember_access_call (feed->access, request, NULL);
    if (reply.error != 0)
      return reply.error;
  }
  return 0;
}

int
ember_task_feed_add_ring (EmberTaskFeed *feed, int cpu, gpointer source, guint32 *handle)
{
  int error = open_ring (feed, cpu, source);

  if (error == 0)
    *handle = g_array_index (feed->count_rings, Ring, feed->count_rings->len - 1).handle;
  return error;
}

void
ember_task_feed_add_watches (const EmberTaskFeed *feed, GArray *watches)
{
  for (guint i = 0; i < feed->task_rings->len; i++) {
    const Ring *ring = &g_array_index (feed->task_rings, Ring, i);
    struct pollfd watch = { ember_ring_get_fd (ring->ring), POLLIN, 0 };

    g_array_append_val (watches, watch);
  }
}

static gboolean
decode (const struct perf_event_header *header, EmberTaskNews *news)
{
  static const EmberPerfLayout layout = { .sample_type = EMBER_COUNT_SAMPLE_TYPE };
  EmberPerfRecord record;

  if (header->type == PERF_RECORD_READ && header->size == sizeof (ReadRecord)) {
    const ReadRecord *read = (const ReadRecord *) (gconstpointer) header;

    *news = (EmberTaskNews){ EMBER_TASK_COUNTED, read->time_ns, (gint32) read->pid,
                             (gint32) read->tid, .count = read->count };
    return TRUE;
  }
  if (!ember_perf_decode (header, &layout, &record))
    return FALSE;

  *news = (EmberTaskNews){ EMBER_TASK_LOST, .time_ns = record.time_ns };
  if (record.kind == EMBER_PERF_NAME) {
    news->what = EMBER_TASK_NAMED;
    news->is_exec = record.task.is_exec;
    g_strlcpy (news->name, record.task.name, sizeof news->name);
  } else if (record.kind == EMBER_PERF_FORK || record.kind == EMBER_PERF_EXIT) {
    news->what = record.kind == EMBER_PERF_FORK ? EMBER_TASK_BORN : EMBER_TASK_ENDED;
    news->parent_tid = record.task.parent_tid;
  } else {
    return record.kind == EMBER_PERF_LOST;
  }
  news->pid = record.task.pid;
  news->tid = record.task.tid;
  return news->tid > 0;
}

static void
on_record (const struct perf_event_header *header, gpointer data)
{
  const Ring *ring = data;
  EmberTaskNews news;

  if (decode (header, &news)) {
    news.source = ring->source;
    news.time_ns += (guint64) ring->feed->clock_lead_ns;
    g_array_append_val (ring->feed->news, news);
  }
}

static void
drain (GArray *rings)
{
  for (guint i = 0; i < rings->len; i++)
    ember_ring_drain (g_array_index (rings, Ring, i).ring, on_record,
                      &g_array_index (rings, Ring, i));
}

static int
compare_times (gconstpointer a, gconstpointer b)
{
  guint64 first = ((const EmberTaskNews *) a)->time_ns;
  guint64 second = ((const EmberTaskNews *) b)->time_ns;

  return (first > second) - (first < second);
}

GArray *
ember_task_feed_take (EmberTaskFeed *feed)
{
  /* What happened before now has its causes in the rings already. Later news may not, and waits. */
  guint64 now_ns = ember_now_ns ();
  guint n_ripe = 0;

  drain (feed->task_rings);
  drain (feed->count_rings);
  g_array_sort (feed->news, compare_times);
  while (n_ripe < feed->news->len &&
         g_array_index (feed->news, EmberTaskNews, n_ripe).time_ns <= now_ns)
    n_ripe++;

  GArray *ripe = g_array_new (FALSE, FALSE, sizeof (EmberTaskNews));
  if (n_ripe > 0) {
    g_array_append_vals (ripe, feed->news->data, n_ripe);
    g_array_remove_range (feed->news, 0, n_ripe);
  }
  return ripe;
}

gboolean
ember_task_feed_probe_heirs (EmberAccess *access, int cpu)
{
  EmberTaskFeed *feed = ember_task_feed_new (access);
  EmberRequest request = {
    .op = EMBER_OP_OPEN_COUNTER, .tid = gettid (), .cpu = cpu, .spec = EMBER_SPEC_DUMMY
  };
  /* The first is not inherited, so that the child cannot end up with the originals. */
  guint64 handles[2] = { ember_access_call (access, request, NULL).handle };

  request.flags = EMBER_COUNT_INHERIT | EMBER_COUNT_REPORT_EXITS | EMBER_COUNT_AT_ONCE;
  if (ember_task_feed_add_ring (feed, cpu, feed, &request.ring) == 0)
    handles[1] = ember_access_call (access, request, NULL).handle;

  pid_t child = _Fork ();
  if (child == 0)
    _exit (0);
  if (child > 0)
    TEMP_FAILURE_RETRY (waitpid (child, NULL, 0));

  g_autoptr (GArray) news = ember_task_feed_take (feed);
  for (gsize i = 0; i < G_N_ELEMENTS (handles); i++)
    ember_access_call (access, (EmberRequest){ .op = EMBER_OP_CLOSE_COUNTER, .handle = handles[i] },
                       NULL);
  ember_task_feed_free (feed);
  return news->len > 0;
}
