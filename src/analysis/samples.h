/* The one way to visit the samples that pass a query, a batch at a time:
 *
 *   g_auto (EmberSampleWalk) walk;
 *   ember_sample_walk_init (&walk, profile, query);
 *   while (ember_sample_walk_next (&walk))
 *     for (guint i = 0; i < walk.len; i++)
 *       by_thread[walk.series->thread[walk.rows[i]]] += walk.weights[i];
 *
 * Take the series and the weights from each batch, never from the metric: which rows count, and for
 * how much, is decided here alone. A sample whose stack a transform leaves out does not pass.
 *
 * A wait passes if any of it lies in the query's range, and weighs only that part. A metric that is
 * plus_waits gives all batches of its samples, and then those of the waits. */
#pragma once

#include "analysis/call-tree.h"

#define EMBER_SAMPLE_BATCH 1024

typedef struct {
  /* The batch. It is never empty, and its rows ascend. */
  const EmberSeries *series;
  EmberSeriesId series_id;
  guint len;
  const guint64 *weights; /* by place in the batch */
  gsize rows[EMBER_SAMPLE_BATCH];

  /* Private. */
  const EmberProfile *profile;
  const EmberMetric *waits_of; /* whose waits are yet to come, or NULL */
  gint64 from_ns;
  gint64 to_ns;
  const struct _EmberShape *shape; /* or NULL */
  const guint64 *column;
  gsize next_row;
  gsize end_row;
  guint8 *thread_passes; /* NULL where all do */
  guint8 *cpu_passes;
  const guint8 *stack_passes;
  guint8 *own_stack_passes;
  guint64 kept_weights[EMBER_SAMPLE_BATCH];
  EmberNodeId nodes[EMBER_SAMPLE_BATCH];
} EmberSampleWalk;

/* @profile is frozen, and must outlive the walk. */
void ember_sample_walk_init (EmberSampleWalk *walk, const EmberProfile *profile,
                             const EmberQuery *query);
/* The same, but spared a pass over the stacks for each transform. @query has the transforms of
 * @tree, which must outlive the walk; its metric and filters may differ. */
void ember_sample_walk_init_for_tree (EmberSampleWalk *walk, const EmberCallTree *tree,
                                      const EmberQuery *query);
/* Of a walk that has not begun, leaves only one of two parts, which together are all of it. Waits
 * are in the second. */
void ember_sample_walk_take_part (EmberSampleWalk *walk, gboolean second);
gboolean ember_sample_walk_next (EmberSampleWalk *walk);
void ember_sample_walk_clear (EmberSampleWalk *walk);

/* In a walk for a tree, by place in the batch: the node of tree->top_down where the stack ends. */
const EmberNodeId *ember_sample_walk_find_nodes (EmberSampleWalk *walk);

/* The time at place @i of the batch. For a wait, the start of its part that lies in the range,
 * which lasts for walk->weights[i]. */
static inline gint64
ember_sample_walk_get_time (const EmberSampleWalk *walk, guint i)
{
  return MAX (walk->series->time_ns[walk->rows[i]], walk->from_ns);
}

/* Whether waits are all that @metric weighs, or a part of it. */
gboolean ember_metric_has_waits (const EmberProfile *profile, EmberMetricId metric);
gboolean ember_metric_is_waits (const EmberProfile *profile, EmberMetricId metric);
/* The metric that weighs only the waits, or EMBER_NONE. */
EmberMetricId ember_find_wait_metric (const EmberProfile *profile);

typedef struct {
  guint64 weight;
  guint64 n_samples; /* a wait counts as one */
} EmberSum;

/* Of all the samples that pass @query. */
EmberSum ember_samples_sum (const EmberProfile *profile, const EmberQuery *query);
/* Of @metric in the whole profile. */
EmberSum ember_samples_sum_metric (const EmberProfile *profile, EmberMetricId metric);

/* By EmberStackId: the samples that pass @query and have just that stack. Free it with g_free(). */
EmberSum *ember_samples_sum_by_stack (const EmberProfile *profile, const EmberQuery *query);
/* The same for the query of @tree, and quicker. */
EmberSum *ember_call_tree_sum_by_stack (const EmberCallTree *tree);
/* The part of those weights that is waits, or NULL where there are none. */
guint64 *ember_call_tree_weigh_waits_by_stack (const EmberCallTree *tree);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (EmberSampleWalk, ember_sample_walk_clear)
