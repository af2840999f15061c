#include "analysis/layout/ranking.h"

#include "analysis/samples.h"

/* A pool's thread that is parked on a futex is woken a time or two, as the program ends. */
#define LEAST_INVOLVEMENTS 4

/* Of times that a damaged file may make as large as it likes. */
static void
add_time (gint64 *sum_ns, guint64 time_ns)
{
  *sum_ns += (gint64) MIN (time_ns, (guint64) (EMBER_MAX_TIME_NS - *sum_ns));
}

static void
involve (EmberThreadRecord *record, guint64 time_ns, gboolean counts)
{
  add_time (&record->involved_ns, time_ns);
  record->n_involved += counts && record->n_involved < LEAST_INVOLVEMENTS;
}

EmberThreadRecord *
ember_threads_sum_up (const EmberProfile *profile, const EmberSlices *slices, const guint8 *states)
{
  EmberThreadRecord *records = g_new0 (EmberThreadRecord, profile->n_threads + 1);
  const EmberSeries *waits = states != NULL ? &profile->series[profile->waits] : NULL;

  for (gsize row = 0; row < slices->len; row++)
    add_time (&records[slices->thread[row]].busy_ns, (guint64) slices->duration_ns[row]);
  for (gsize row = 0; waits != NULL && row < waits->len; row++) {
    guint64 length_ns = waits->weights[0][row];
    gboolean blocked = states[row] != EMBER_STATE_RUNNABLE;

    if (states[row] != EMBER_STATE_OTHERS)
      add_time (&records[waits->thread[row]].waited_ns, length_ns);
    if (!ember_state_is_stall (states[row]) || waits->wake[row] == EMBER_WAKE_NOT_YET)
      continue;
    involve (&records[waits->thread[row]], length_ns, blocked);
    if (blocked && waits->wake[row] == EMBER_WAKE_THREAD)
      involve (&records[waits->waker[row]], length_ns, TRUE);
  }
  return records;
}

static void
add_events (gint64 *costs, const EmberProfile *profile, EmberMetricId metric)
{
  g_autoptr (EmberQuery) all = ember_query_new ();
  g_autoptr (EmberQuery) query = ember_query_with_metric (all, metric);
  g_auto (EmberSampleWalk) walk;

  ember_sample_walk_init (&walk, profile, query);
  while (ember_sample_walk_next (&walk))
    for (guint i = 0; i < walk.len; i++)
      add_time (&costs[walk.series->thread[walk.rows[i]]], walk.weights[i]);
}

static gboolean
is_involved (const EmberProfile *profile, const EmberThreadRecord *record)
{
  return record->n_involved >= LEAST_INVOLVEMENTS &&
         record->involved_ns >= profile->duration_ns / 100;
}

gint64 *
ember_threads_weigh (const EmberProfile *profile, const EmberThreadRecord *records,
                     EmberMetricId metric)
{
  EmberMeasure measure = ember_profile_get_measure (profile, metric);
  gint64 *costs = g_new0 (gint64, profile->n_threads + 1);
  gint64 busiest_ns = 0, most = 0;

  for (EmberThreadId i = 0; i < profile->n_threads; i++)
    busiest_ns = MAX (busiest_ns, records[i].busy_ns);
  if (measure == EMBER_MEASURE_EVENTS)
    add_events (costs, profile, metric);
  for (EmberThreadId i = 0; i < profile->n_threads; i++) {
    gboolean works = records[i].busy_ns >= busiest_ns / EMBER_IDLE_DIVISOR;

    if (measure == EMBER_MEASURE_RUNNING || measure == EMBER_MEASURE_WALL)
      costs[i] = records[i].busy_ns;
    if ((measure == EMBER_MEASURE_WAITING || measure == EMBER_MEASURE_WALL) &&
        (works || is_involved (profile, &records[i])))
      add_time (&costs[i], (guint64) records[i].waited_ns);
    most = MAX (most, costs[i]);
  }
  for (EmberThreadId i = 0; i < profile->n_threads; i++)
    if (is_involved (profile, &records[i]) ||
        (measure == EMBER_MEASURE_WAITING && records[i].busy_ns > busiest_ns / 10))
      costs[i] = MAX (costs[i], most / EMBER_IDLE_DIVISOR + 1);
  return costs;
}
