#include "analysis/layout/sample-slices.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/layout/states.h"
#include "analysis/rows.h"

#define N_INTERVALS 4096
#define LONE_PERIOD_NS 1000000

static int
compare_times (const void *a, const void *b)
{
  return EMBER_COMPARE (*(const gint64 *) a, *(const gint64 *) b);
}

gint64
ember_series_estimate_period (const EmberSeries *series, guint32 n_threads)
{
  g_autofree gsize *last_plus_one = g_new0 (gsize, n_threads);
  g_autofree gint64 *intervals_ns = g_new (gint64, N_INTERVALS);
  gsize n = 0;

  /* From the middle: perf takes its first samples faster, while it finds its period. */
  for (gsize row = series->len > N_INTERVALS ? series->len / 2 : 0;
       row < series->len && n < N_INTERVALS; row++) {
    gsize *last = &last_plus_one[series->thread[row]];

    if (*last != 0 && series->time_ns[row] > series->time_ns[*last - 1])
      intervals_ns[n++] = series->time_ns[row] - series->time_ns[*last - 1];
    *last = row + 1;
  }
  if (n == 0)
    return LONE_PERIOD_NS;

  /* Below the median, because threads that sleep have long intervals. */
  qsort (intervals_ns, n, sizeof *intervals_ns, compare_times);
  return intervals_ns[n / 4];
}

EmberMetricId
ember_profile_find_clock (const EmberProfile *profile)
{
  for (EmberMetricId id = 0; id < profile->n_metrics; id++)
    if (ember_profile_get_measure (profile, id) == EMBER_MEASURE_RUNNING)
      return id;
  for (EmberMetricId id = 0; id < profile->n_metrics; id++) {
    const char *name = profile->metrics[id].name;

    if (g_str_equal (name, "samples") || strstr (name, "clock") != NULL ||
        (strstr (name, "cycles") != NULL && strstr (name, "stall") == NULL))
      return id;
  }
  return EMBER_NONE;
}

gint64
ember_metric_estimate_period (const EmberProfile *profile, EmberMetricId metric)
{
  if (ember_profile_get_measure (profile, metric) == EMBER_MEASURE_WAITING)
    metric = ember_profile_find_clock (profile);
  if (metric >= profile->n_metrics)
    return LONE_PERIOD_NS;
  return ember_series_estimate_period (&profile->series[profile->metrics[metric].series],
                                       profile->n_threads);
}

/* perf samples it like any other, on every CPU that has nothing to do. */
static gboolean
is_idle_task (const EmberThread *thread)
{
  return thread->tid == 0 && g_str_has_prefix (thread->name, "swapper");
}

static void
end_by (EmberSlices *slices, gsize slice_plus_one, gint64 time_ns)
{
  if (slice_plus_one != 0)
    slices->duration_ns[slice_plus_one - 1] = MIN (slices->duration_ns[slice_plus_one - 1],
                                                   time_ns - slices->start_ns[slice_plus_one - 1]);
}

void
ember_slices_estimate (EmberSlices *slices, const EmberProfile *profile)
{
  EmberMetricId clock = ember_profile_find_clock (profile);

  if (clock == EMBER_NONE)
    return;

  const EmberMetric *metric = &profile->metrics[clock];
  const EmberSeries *series = &profile->series[metric->series];
  gint64 usual_ns = ember_series_estimate_period (series, profile->n_threads);
  /* The last slice of each, plus one. */
  g_autofree gsize *of_thread = g_new0 (gsize, profile->n_threads);
  g_autofree gsize *of_cpu = g_new0 (gsize, EMBER_NO_CPU + 1);

  for (gsize row = 0; row < series->len; row++) {
    gint64 time_ns = series->time_ns[row];
    EmberCpu cpu = series->cpu[row];
    gsize last = of_thread[series->thread[row]];
    guint64 weight = metric->unit == EMBER_UNIT_NANOSECONDS ? series->weights[metric->column][row]
                                                            : (guint64) usual_ns;
    gint64 period_ns = (gint64) MIN (weight, (guint64) (profile->duration_ns - time_ns));

    if (is_idle_task (&profile->threads[series->thread[row]])) {
      end_by (slices, cpu != EMBER_NO_CPU ? of_cpu[cpu] : 0, time_ns);
      continue;
    }
    if (last != 0 && slices->cpu[last - 1] == cpu && (cpu == EMBER_NO_CPU || of_cpu[cpu] == last) &&
        time_ns - slices->start_ns[last - 1] - slices->duration_ns[last - 1] <= period_ns / 4) {
      slices->duration_ns[last - 1] = time_ns + period_ns - slices->start_ns[last - 1];
      continue;
    }
    end_by (slices, last, time_ns);
    if (cpu != EMBER_NO_CPU)
      end_by (slices, of_cpu[cpu], time_ns);
    ember_slices_append (slices, time_ns, period_ns, series->thread[row], cpu, EMBER_SLICE_CUT);
    of_thread[series->thread[row]] = of_cpu[cpu] = slices->len;
  }
}
