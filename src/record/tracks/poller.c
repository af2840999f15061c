#include "record/tracks/poller.h"

#include <sys/resource.h>

#include "record/system.h"

/* A source that is dear on this machine is polled less often: it gets a thousandth of a core. */
#define THRIFT 1000
#define MAX_PERIODS_SKIPPED 10

/* A recording that is over at once is spared the hardware. */
#define BLOCKING_DELAY_NS (10 * EMBER_NS_PER_MS)
#define BLOCKING_PATIENCE_US (10 * G_TIME_SPAN_MILLISECOND)

typedef struct {
  const EmberTrackSource *source;
  gpointer state;
  gint64 due_ns;
  gint64 cost_ns; /* of its last poll */
} Polled;

struct _EmberPoller {
  const EmberTrackSource *const *sources;
  gboolean may_block;
  EmberRoots roots;
  guint64 start_ns;
  EmberReadings readings;
  EmberProcessMemory *processes;
  GThread *thread;

  GMutex lock; /* for the rest */
  GCond changed;
  gboolean should_stop;
  gboolean has_stopped;
};

static void
poller_clear (gpointer data)
{
  EmberPoller *poller = data;

  ember_readings_clear (&poller->readings);
  g_clear_pointer (&poller->processes, ember_process_memory_free);
  g_mutex_clear (&poller->lock);
  g_cond_clear (&poller->changed);
}

static gint64
get_time_ns (const EmberPoller *poller)
{
  return (gint64) (ember_now_ns () - poller->start_ns);
}

/* FALSE if it is to stop. */
static gboolean
sleep_until (EmberPoller *poller, gint64 time_ns)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&poller->lock);
  gint64 end_us = ((gint64) poller->start_ns + time_ns) / 1000 + 1;

  while (!poller->should_stop && g_cond_wait_until (&poller->changed, &poller->lock, end_us))
    continue;
  return !poller->should_stop;
}

static void
poll_source (EmberPoller *poller, Polled *polled)
{
  gint64 period_ns = polled->source->period_ms * EMBER_NS_PER_MS;
  gint64 before_ns = ember_read_clock_ns (CLOCK_THREAD_CPUTIME_ID);

  polled->source->poll (polled->state, get_time_ns (poller), &poller->readings);

  /* The cheaper of two, as one may have been interrupted. */
  gint64 cost_ns = ember_read_clock_ns (CLOCK_THREAD_CPUTIME_ID) - before_ns;
  gint64 skipped = MIN (MIN (cost_ns, polled->cost_ns) * THRIFT / period_ns, MAX_PERIODS_SKIPPED);
  polled->cost_ns = cost_ns;
  /* On a grid, so that sources share their wake-ups. */
  polled->due_ns = (get_time_ns (poller) / period_ns + 1 + skipped) * period_ns;
}

/* Returns when the next is due. */
static gint64
poll_sources (EmberPoller *poller, GArray *all, gint64 time_ns)
{
  gint64 due_ns = EMBER_MAX_TIME_NS;

  for (guint i = 0; i < all->len; i++) {
    Polled *polled = &g_array_index (all, Polled, i);
    if (polled->due_ns <= time_ns)
      poll_source (poller, polled);
    due_ns = MIN (due_ns, polled->due_ns);
  }
  return due_ns;
}

static void
close_source (gpointer data)
{
  Polled *polled = data;

  polled->source->close (polled->state);
}

static void
poll_until_stopped (EmberPoller *poller)
{
  g_autoptr (GArray) all = g_array_new (FALSE, FALSE, sizeof (Polled));
  gint64 due_ns;

  g_array_set_clear_func (all, close_source);
  for (const EmberTrackSource *const *source = poller->sources; *source != NULL; source++) {
    const char *why_not;
    Polled polled = { .source = *source };

    if ((*source)->may_block == poller->may_block &&
        (polled.state = (*source)->open (&poller->roots, &why_not)) != NULL)
      g_array_append_val (all, polled);
  }

  do {
    due_ns = poll_sources (poller, all, get_time_ns (poller));
    if (poller->processes != NULL) {
      gint64 next_ns =
          ember_process_memory_poll (poller->processes, get_time_ns (poller), &poller->readings);
      due_ns = MIN (due_ns, next_ns);
    }
  } while (sleep_until (poller, due_ns));
  poll_sources (poller, all, G_MAXINT64);
}

static gpointer
run (gpointer data)
{
  EmberPoller *poller = data;

  /* Where that is allowed: a busy machine is when the tracks matter. */
  if (!poller->may_block)
    setpriority (PRIO_PROCESS, (id_t) gettid (), PRIO_MIN / 2);
  if (!poller->may_block || sleep_until (poller, BLOCKING_DELAY_NS))
    poll_until_stopped (poller);

  g_mutex_lock (&poller->lock);
  poller->has_stopped = TRUE;
  g_cond_broadcast (&poller->changed);
  g_mutex_unlock (&poller->lock);
  g_atomic_rc_box_release_full (poller, poller_clear);
  return NULL;
}

EmberPoller *
ember_poller_new (const EmberTrackSource *const *sources, gboolean may_block, EmberRoots roots,
                  guint64 start_ns)
{
  EmberPoller *poller = g_atomic_rc_box_new0 (EmberPoller);

  poller->sources = sources;
  poller->may_block = may_block;
  poller->roots = roots;
  poller->start_ns = start_ns;
  poller->processes = may_block ? NULL : ember_process_memory_new (&roots);
  ember_readings_init (&poller->readings);
  g_mutex_init (&poller->lock);
  g_cond_init (&poller->changed);

  /* Where no thread may be started, the recording goes without these tracks. */
  poller->thread = g_thread_try_new (may_block ? "sensors" : "tracks", run,
                                     g_atomic_rc_box_acquire (poller), NULL);
  if (poller->thread == NULL)
    g_atomic_rc_box_release (poller);
  return poller;
}

EmberReadings *
ember_poller_get_readings (EmberPoller *poller)
{
  return &poller->readings;
}

EmberProcessMemory *
ember_poller_get_processes (EmberPoller *poller)
{
  return poller->processes;
}

void
ember_poller_stop (EmberPoller *poller)
{
  gint64 end_us = g_get_monotonic_time () + BLOCKING_PATIENCE_US;

  if (poller->thread == NULL)
    return;

  g_mutex_lock (&poller->lock);
  poller->should_stop = TRUE;
  g_cond_broadcast (&poller->changed);
  while (poller->may_block && !poller->has_stopped &&
         g_cond_wait_until (&poller->changed, &poller->lock, end_us))
    continue;
  gboolean is_stuck = poller->may_block && !poller->has_stopped;
  g_mutex_unlock (&poller->lock);

  if (is_stuck)
    g_thread_unref (g_steal_pointer (&poller->thread));
  else
    g_thread_join (g_steal_pointer (&poller->thread));
}

void
ember_poller_free (EmberPoller *poller)
{
  ember_poller_stop (poller);
  g_atomic_rc_box_release_full (poller, poller_clear);
}
