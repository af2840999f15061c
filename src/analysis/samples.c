#include "analysis/samples.h"

#include "analysis/call-paths.h"
#include "analysis/large.h"
#include "analysis/shape.h"
#include "profile/imported.h"

gboolean
ember_metric_is_waits (const EmberProfile *profile, EmberMetricId metric)
{
  return metric < profile->n_metrics && profile->metrics[metric].series == profile->waits;
}

gboolean
ember_metric_has_waits (const EmberProfile *profile, EmberMetricId metric)
{
  return ember_metric_is_waits (profile, metric) ||
         (metric < profile->n_metrics && profile->metrics[metric].plus_waits);
}

EmberMetricId
ember_find_wait_metric (const EmberProfile *profile)
{
  for (EmberMetricId id = 0; id < profile->n_metrics; id++)
    if (ember_metric_is_waits (profile, id))
      return id;
  return EMBER_NONE;
}

static gboolean
set_admits (const EmberIdSet *set, guint32 id)
{
  return set->len == 0 || ember_id_set_contains (set, id);
}

static void
enter_series (EmberSampleWalk *walk, EmberSeriesId id, guint column)
{
  const EmberSeries *series = &walk->profile->series[id];

  walk->series_id = id;
  walk->series = series;
  walk->column = series->weights[column];
  walk->end_row = walk->to_ns < G_MAXINT64 ? ember_series_find (series, walk->to_ns) : series->len;
  /* Any earlier wait may reach into the range. */
  walk->next_row =
      walk->from_ns > 0 && !series->holds_waits ? ember_series_find (series, walk->from_ns) : 0;
  if (walk->from_ns >= walk->to_ns)
    walk->end_row = 0;
}

/* The joint profile of a comparison has waits for each side, which follow that side's samples. */
static void
enter_waits (EmberSampleWalk *walk, const EmberMetric *metric)
{
  if (walk->profile->waits != EMBER_NONE)
    enter_series (walk, walk->profile->waits, 0);
  else
    enter_series (walk, metric->series + 1, metric->column);
}

static void
start (EmberSampleWalk *walk, const EmberProfile *profile, const EmberQuery *query)
{
  *walk = (EmberSampleWalk){ 0 };
  if (query->metric >= profile->n_metrics)
    return;

  const EmberMetric *metric = &profile->metrics[query->metric];
  walk->profile = profile;
  walk->from_ns = query->from_ns;
  walk->to_ns = query->to_ns;
  walk->waits_of = metric->plus_waits ? metric : NULL;
  enter_series (walk, metric->series, metric->column);

  if (query->processes.len > 0 || query->threads.len > 0) {
    walk->thread_passes = g_new (guint8, profile->n_threads);
    for (EmberThreadId i = 0; i < profile->n_threads; i++)
      walk->thread_passes[i] = set_admits (&query->threads, i) &&
                               set_admits (&query->processes, profile->threads[i].process);
  }
  if (query->cpus.len > 0)
    walk->cpu_passes = ember_id_set_to_flags (&query->cpus, EMBER_NO_CPU + 1);
}

void
ember_sample_walk_init (EmberSampleWalk *walk, const EmberProfile *profile, const EmberQuery *query)
{
  start (walk, profile, query);
  if (ember_query_filters_stacks (query)) {
    g_auto (EmberCallPaths) paths = { 0 };

    ember_call_paths_init (&paths, profile, query, EMBER_PATHS_OF_FUNCTIONS, NULL);
    walk->stack_passes = walk->own_stack_passes = ember_call_paths_flag_kept (&paths, profile);
  }
}

void
ember_sample_walk_init_for_tree (EmberSampleWalk *walk, const EmberCallTree *tree,
                                 const EmberQuery *query)
{
  start (walk, tree->profile, query);
  walk->stack_passes = ember_call_tree_get_kept_stacks (tree);
  walk->shape = ember_call_tree_get_shape (tree);
}

void
ember_sample_walk_take_part (EmberSampleWalk *walk, gboolean second)
{
  gsize n = walk->end_row > walk->next_row && !walk->series->holds_waits
                ? walk->end_row - walk->next_row
                : 0;
  gsize middle = walk->next_row + (walk->waits_of != NULL ? n - n / 4 : n / 2);

  if (second) {
    walk->next_row = middle;
  } else {
    walk->end_row = middle;
    walk->waits_of = NULL;
  }
}

static void
take_all (EmberSampleWalk *walk, gsize first, guint n)
{
  for (guint i = 0; i < n; i++)
    walk->rows[i] = first + i;
  walk->weights = walk->column + first;
  walk->len = n;
}

/* Writes every row and keeps some: threads interleave, so a branch would often be mispredicted. */
static void
take_passing (EmberSampleWalk *walk, gsize first, guint n)
{
  const guint8 *thread_passes = walk->thread_passes;
  const guint8 *cpu_passes = walk->cpu_passes;
  const guint8 *stack_passes = walk->stack_passes;
  const EmberSeries *series = walk->series;
  guint len = 0;

  for (gsize row = first; row < first + n; row++) {
    walk->rows[len] = row;
    walk->kept_weights[len] = walk->column[row];
    len += (thread_passes != NULL ? thread_passes[series->thread[row]] : 1U) &
           (cpu_passes != NULL ? cpu_passes[series->cpu[row]] : 1U) &
           (stack_passes != NULL ? stack_passes[series->stack[row]] : 1U);
  }
  walk->weights = walk->kept_weights;
  walk->len = len;
}

static void
clip_waits (EmberSampleWalk *walk)
{
  guint len = 0;

  for (guint i = 0; i < walk->len; i++) {
    gsize row = walk->rows[i];
    gint64 start_ns = walk->series->time_ns[row];
    guint64 duration_ns = walk->series->weights[0][row];
    gint64 end_ns = start_ns + (gint64) duration_ns;
    gint64 part_ns = MAX (MIN (end_ns, walk->to_ns) - MAX (start_ns, walk->from_ns), 0);

    walk->rows[len] = row;
    walk->kept_weights[len] =
        walk->column[row] == duration_ns || duration_ns == 0
            ? (guint64) part_ns
            : (guint64) ((double) walk->column[row] * (double) part_ns / (double) duration_ns);
    len += start_ns >= walk->from_ns || end_ns > walk->from_ns;
  }
  walk->weights = walk->kept_weights;
  walk->len = len;
}

static void
take_batch (EmberSampleWalk *walk, guint most)
{
  guint n = (guint) MIN (walk->end_row - walk->next_row, most);

  if (walk->thread_passes == NULL && walk->cpu_passes == NULL && walk->stack_passes == NULL)
    take_all (walk, walk->next_row, n);
  else
    take_passing (walk, walk->next_row, n);
  walk->next_row += n;
}

/* Before the range it goes a block at a time, and looks only into those that reach the range. */
static void
take_waits_in_range (EmberSampleWalk *walk)
{
  if (walk->shape == NULL || walk->series->time_ns[walk->next_row] >= walk->from_ns) {
    take_batch (walk, EMBER_SAMPLE_BATCH);
  } else {
    while (walk->next_row < walk->end_row &&
           walk->shape->wait_ends_ns[walk->series_id][walk->next_row / EMBER_WAIT_BLOCK] <
               walk->from_ns)
      walk->next_row += EMBER_WAIT_BLOCK;
    if (walk->next_row < walk->end_row)
      take_batch (walk, EMBER_WAIT_BLOCK);
  }
  clip_waits (walk);
}

gboolean
ember_sample_walk_next (EmberSampleWalk *walk)
{
  walk->len = 0;
  while (walk->len == 0) {
    if (walk->next_row >= walk->end_row) {
      if (walk->waits_of == NULL)
        return FALSE;
      enter_waits (walk, g_steal_pointer (&walk->waits_of));
    } else if (walk->series->holds_waits && (walk->from_ns > 0 || walk->to_ns < G_MAXINT64)) {
      take_waits_in_range (walk);
    } else {
      take_batch (walk, EMBER_SAMPLE_BATCH);
    }
  }
  return TRUE;
}

const EmberNodeId *
ember_sample_walk_find_nodes (EmberSampleWalk *walk)
{
  const EmberNodeId *node_of_stack = walk->shape->node_of_stack;
  const EmberStackId *stacks = walk->series->stack;
  guint len = walk->len;
  guint32 bits = 0;

  /* Without a branch, so that many loads wait for memory at once. */
  for (guint i = 0; i < len; i++)
    bits |= walk->nodes[i] = node_of_stack[stacks[walk->rows[i]]];
  for (guint i = 0; bits >= EMBER_SHARED_STACK && i < len; i++)
    if (walk->nodes[i] >= EMBER_SHARED_STACK)
      walk->nodes[i] = ember_shape_find_node (walk->shape, walk->series, walk->rows[i]);
  return walk->nodes;
}

void
ember_sample_walk_clear (EmberSampleWalk *walk)
{
  g_clear_pointer (&walk->thread_passes, g_free);
  g_clear_pointer (&walk->cpu_passes, g_free);
  g_clear_pointer (&walk->own_stack_passes, g_free);
}

EmberSum
ember_samples_sum (const EmberProfile *profile, const EmberQuery *query)
{
  g_auto (EmberSampleWalk) walk;
  EmberSum sum = { 0 };

  ember_sample_walk_init (&walk, profile, query);
  while (ember_sample_walk_next (&walk)) {
    sum.n_samples += walk.len;
    for (guint i = 0; i < walk.len; i++)
      sum.weight += walk.weights[i];
  }
  return sum;
}

EmberSum
ember_samples_sum_metric (const EmberProfile *profile, EmberMetricId metric)
{
  g_autoptr (EmberQuery) everything = ember_query_new ();
  g_autoptr (EmberQuery) query = ember_query_with_metric (everything, metric);
  g_autofree char *merged =
      g_strconcat (EMBER_DIAGNOSTIC_MERGED_PREFIX, profile->metrics[metric].name, NULL);
  EmberSum sum = ember_samples_sum (profile, query);

  sum.n_samples += ember_profile_get_diagnostic (profile, merged);
  return sum;
}

static EmberSum *
sum_by_stack (EmberSampleWalk *walk, guint32 n_stacks)
{
  EmberSum *sums = ember_large_new0 (EmberSum, n_stacks);

  while (ember_sample_walk_next (walk)) {
    for (guint i = 0; i < walk->len; i++) {
      EmberSum *sum = &sums[walk->series->stack[walk->rows[i]]];
      sum->weight += walk->weights[i];
      sum->n_samples++;
    }
  }
  return sums;
}

EmberSum *
ember_samples_sum_by_stack (const EmberProfile *profile, const EmberQuery *query)
{
  g_auto (EmberSampleWalk) walk;

  ember_sample_walk_init (&walk, profile, query);
  return sum_by_stack (&walk, profile->n_stacks);
}

EmberSum *
ember_call_tree_sum_by_stack (const EmberCallTree *tree)
{
  g_auto (EmberSampleWalk) walk;

  ember_sample_walk_init_for_tree (&walk, tree, tree->query);
  return sum_by_stack (&walk, tree->profile->n_stacks);
}

guint64 *
ember_call_tree_weigh_waits_by_stack (const EmberCallTree *tree)
{
  if (tree->top_down->n_waits == 0)
    return NULL;

  guint64 *weights = g_new0 (guint64, tree->profile->n_stacks);
  g_auto (EmberSampleWalk) walk;

  ember_sample_walk_init_for_tree (&walk, tree, tree->query);
  while (ember_sample_walk_next (&walk))
    for (guint i = 0; i < walk.len && walk.series->holds_waits; i++)
      weights[walk.series->stack[walk.rows[i]]] += walk.weights[i];
  return weights;
}
