#include "symbols/usage.h"

static int
compare_weights (gconstpointer left, gconstpointer right, gpointer data)
{
  const guint64 *weights = data;
  guint64 a = weights[*(const EmberModuleId *) left], b = weights[*(const EmberModuleId *) right];

  return (a < b) - (a > b);
}

EmberModuleId *
ember_usage_order_modules (const EmberProfile *profile)
{
  EmberModuleId *order = g_new (EmberModuleId, profile->n_modules);
  g_autofree guint64 *weights = g_new0 (guint64, profile->n_modules);

  if (profile->n_metrics > 0) {
    const EmberSeries *series = &profile->series[profile->metrics[0].series];
    const guint64 *column = series->weights[profile->metrics[0].column];

    for (gsize row = 0; row < series->len; row++)
      weights[profile->frames[profile->stacks[series->stack[row]].frame].module] += column[row];
  }
  for (EmberModuleId id = 0; id < profile->n_modules; id++)
    order[id] = id;
  g_qsort_with_data (order, (int) profile->n_modules, sizeof *order, compare_weights, weights);
  return order;
}

static EmberTimeSpan *
new_empty_spans (guint32 n)
{
  EmberTimeSpan *spans = g_new0 (EmberTimeSpan, n);

  for (guint32 i = 0; i < n; i++)
    spans[i] = (EmberTimeSpan){ G_MAXINT64, G_MININT64 };
  return spans;
}

static void
widen (EmberTimeSpan *span, EmberTimeSpan other)
{
  span->first_ns = MIN (span->first_ns, other.first_ns);
  span->last_ns = MAX (span->last_ns, other.last_ns);
}

EmberTimeSpan *
ember_usage_time_frames (const EmberProfile *profile)
{
  const char *clock_start = ember_profile_get_property (profile, EMBER_PROPERTY_CLOCK_START);
  guint64 start_ns;

  if (!profile->has_times || clock_start == NULL ||
      !g_ascii_string_to_unsigned (clock_start, 10, 0, G_MAXINT64, &start_ns, NULL))
    return NULL;

  g_autofree EmberTimeSpan *stacks = new_empty_spans (profile->n_stacks);
  for (const EmberSeries *series = profile->series; series < profile->series + profile->n_series;
       series++)
    for (gsize row = 0; row < series->len; row++) {
      gint64 time_ns = (gint64) (start_ns + (guint64) series->time_ns[row]);
      widen (&stacks[series->stack[row]], (EmberTimeSpan){ time_ns, time_ns });
    }

  EmberTimeSpan *frames = new_empty_spans (profile->n_frames);
  for (EmberStackId id = profile->n_stacks; id-- > 0;) {
    widen (&frames[profile->stacks[id].frame], stacks[id]);
    if (profile->stacks[id].parent != EMBER_NONE)
      widen (&stacks[profile->stacks[id].parent], stacks[id]);
  }
  return frames;
}
