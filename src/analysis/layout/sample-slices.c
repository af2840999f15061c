#include "analysis/layout/sample-slices.h"

#include <stdlib.h>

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
  if (profile->n_metrics == 0)
    return;

  const EmberMetric *metric = &profile->metrics[0];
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
