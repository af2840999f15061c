#include "symbols/usage.h"

#define HOT_SHARE 0.01
#define HOT_SAMPLES 5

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

typedef struct {
  guint64 weight;
  guint64 n_samples;
} Cost;

static void
add_cost (Cost *sum, Cost more)
{
  sum->weight += more.weight;
  sum->n_samples += more.n_samples;
}

static const EmberLocation *
get_holder (const EmberProfile *profile, EmberFrameId frame)
{
  return &profile->names->locations[profile->names->chain_start[frame]];
}

static gboolean
is_hot (Cost cost, Cost whole)
{
  return cost.n_samples >= HOT_SAMPLES && cost.weight > 0 &&
         (double) cost.weight >= HOT_SHARE * (double) whole.weight;
}

/* Raises each hot function's @heat to its share of @metric; by one more if that is its own cost. */
static void
weigh_functions (const EmberProfile *profile, const EmberMetric *metric, double *heat)
{
  const EmberSeries *series = &profile->series[metric->series];
  g_autofree Cost *stacks = g_new0 (Cost, profile->n_stacks);
  g_autofree Cost *self = g_new0 (Cost, profile->names->n_functions);
  g_autofree Cost *total = g_new0 (Cost, profile->names->n_functions);
  Cost whole = { 0 };

  for (gsize row = 0; row < series->len; row++)
    add_cost (&stacks[series->stack[row]], (Cost){ series->weights[metric->column][row], 1 });
  for (EmberStackId id = 0; id < profile->n_stacks; id++) {
    add_cost (&self[get_holder (profile, profile->stacks[id].frame)->function], stacks[id]);
    add_cost (&whole, stacks[id]);
  }

  /* Recursion through other functions counts more than once, which only errs towards hot. */
  for (EmberStackId id = profile->n_stacks; id-- > 0;) {
    const EmberStack *stack = &profile->stacks[id];
    const EmberLocation *holder = get_holder (profile, stack->frame);
    gboolean is_root = stack->parent == EMBER_NONE;

    if (holder->line > 0 &&
        (is_root ||
         get_holder (profile, profile->stacks[stack->parent].frame)->function != holder->function))
      add_cost (&total[holder->function], stacks[id]);
    if (!is_root)
      add_cost (&stacks[stack->parent], stacks[id]);
  }

  for (EmberFunctionId id = 0; id < profile->names->n_functions; id++) {
    const EmberModule *module = &profile->modules[profile->names->functions[id].module];

    if (is_hot (self[id], whole))
      heat[id] = MAX (heat[id], 1 + (double) self[id].weight / (double) whole.weight);
    else if (is_hot (total[id], whole) && ember_module_get_origin (module) == EMBER_ORIGIN_OWN)
      heat[id] = MAX (heat[id], MIN (1, (double) total[id].weight / (double) whole.weight));
  }
}

static int
compare_heat (gconstpointer left, gconstpointer right, gpointer data)
{
  const double *heat = data;
  double a = heat[*(const EmberFrameId *) left], b = heat[*(const EmberFrameId *) right];

  return (a < b) - (a > b);
}

GArray *
ember_usage_list_hot_frames (const EmberProfile *profile)
{
  g_autofree double *by_function = g_new0 (double, profile->names->n_functions);
  g_autofree double *by_frame = g_new0 (double, profile->n_frames);
  GArray *frames = g_array_new (FALSE, FALSE, sizeof (EmberFrameId));

  for (EmberMetricId id = 0; id < profile->n_metrics; id++)
    weigh_functions (profile, &profile->metrics[id], by_function);
  for (EmberFrameId frame = 0; frame < profile->n_frames; frame++) {
    by_frame[frame] = by_function[get_holder (profile, frame)->function];
    if (by_frame[frame] > 0)
      g_array_append_val (frames, frame);
  }
  g_array_sort_with_data (frames, compare_heat, by_frame);
  return frames;
}
