#include "analysis/samples.h"

#include "analysis/call-paths.h"

static gboolean
set_admits (const EmberIdSet *set, guint32 id)
{
  return set->len == 0 || ember_id_set_contains (set, id);
}

static void
start (EmberSampleWalk *walk, const EmberProfile *profile, const EmberQuery *query)
{
  *walk = (EmberSampleWalk){ 0 };
  if (query->metric >= profile->n_metrics)
    return;

  const EmberMetric *metric = &profile->metrics[query->metric];
  walk->series_id = metric->series;
  walk->series = &profile->series[metric->series];
  walk->column = walk->series->weights[metric->column];
  walk->next_row = query->from_ns > 0 ? ember_series_find (walk->series, query->from_ns) : 0;
  walk->end_row = query->to_ns < G_MAXINT64 ? ember_series_find (walk->series, query->to_ns)
                                            : walk->series->len;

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

gboolean
ember_sample_walk_next (EmberSampleWalk *walk)
{
  walk->len = 0;
  while (walk->len == 0 && walk->next_row < walk->end_row) {
    guint n = (guint) MIN (walk->end_row - walk->next_row, EMBER_SAMPLE_BATCH);

    if (walk->thread_passes == NULL && walk->cpu_passes == NULL && walk->stack_passes == NULL)
      take_all (walk, walk->next_row, n);
    else
      take_passing (walk, walk->next_row, n);
    walk->next_row += n;
  }
  return walk->len > 0;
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

  return ember_samples_sum (profile, query);
}

static EmberSum *
sum_by_stack (EmberSampleWalk *walk, guint32 n_stacks)
{
  EmberSum *sums = g_new0 (EmberSum, n_stacks);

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
