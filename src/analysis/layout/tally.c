#include "analysis/layout/tally.h"

#include <string.h>

#define ROWS_PER_CHECKPOINT 16

typedef struct {
  guint32 *rows;
  gint64 *times_ns; /* by checkpoint: of its row */
  guint64 *weights; /* by checkpoint: of the rows before */
  guint64 weight;
  guint32 len;
} Lane;

struct _EmberTally {
  const EmberProfile *profile;
  const gint64 *time_ns;
  const guint64 *column;
  Lane *lanes; /* CPUs, threads, groups */
  gsize n_lanes;
};

static gsize
number_lane (const EmberProfile *profile, EmberLaneKind kind, guint32 id)
{
  if (kind == EMBER_LANE_CPU)
    return id;
  return (gsize) profile->n_cpus + (kind == EMBER_LANE_GROUP ? profile->n_threads : 0) + id;
}

/* Only counts, until the lane has room. */
static void
append (const EmberTally *self, Lane *lane, guint32 row)
{
  guint32 at = lane->len++;

  if (lane->rows == NULL)
    return;
  if (at % ROWS_PER_CHECKPOINT == 0) {
    lane->times_ns[at / ROWS_PER_CHECKPOINT] = self->time_ns[row];
    lane->weights[at / ROWS_PER_CHECKPOINT] = lane->weight;
  }
  lane->rows[at] = row;
  lane->weight += self->column[row];
}

static void
deal (EmberTally *self, const EmberGroups *groups, const EmberQuery *query,
      const EmberCallTree *tree, const guint8 *on_stack)
{
  const EmberProfile *profile = self->profile;
  g_autofree guint32 *cpu_index = ember_profile_index_cpus (profile);
  g_auto (EmberSampleWalk) walk;

  if (tree != NULL)
    ember_sample_walk_init_for_tree (&walk, tree, query);
  else
    ember_sample_walk_init (&walk, profile, query);
  while (ember_sample_walk_next (&walk) && !walk.series->holds_waits) {
    const EmberNodeId *nodes = tree != NULL ? ember_sample_walk_find_nodes (&walk) : NULL;

    for (guint i = 0; i < walk.len && walk.rows[i] < G_MAXUINT32; i++) {
      guint32 row = (guint32) walk.rows[i];
      EmberThreadId thread = walk.series->thread[row];
      guint32 cpu = cpu_index[walk.series->cpu[row]];

      if (walk.weights[i] == 0 || (nodes != NULL && !on_stack[nodes[i]]))
        continue;
      append (self, &self->lanes[number_lane (profile, EMBER_LANE_THREAD, thread)], row);
      append (self,
              &self->lanes[number_lane (profile, EMBER_LANE_GROUP, groups->thread_group[thread])],
              row);
      if (cpu != EMBER_NONE)
        append (self, &self->lanes[cpu], row);
    }
  }
}

EmberTally *
ember_tally_new (const EmberProfile *profile, const EmberGroups *groups, const EmberQuery *query,
                 const EmberCallTree *tree, const guint8 *on_stack)
{
  EmberTally *self = g_atomic_rc_box_new0 (EmberTally);
  const EmberMetric *metric = &profile->metrics[query->metric];

  self->profile = profile;
  self->time_ns = profile->series[metric->series].time_ns;
  self->column = profile->series[metric->series].weights[metric->column];
  self->n_lanes = number_lane (profile, EMBER_LANE_GROUP, groups->n_groups);
  self->lanes = g_new0 (Lane, self->n_lanes + 1);
  deal (self, groups, query, tree, on_stack);
  for (gsize i = 0; i < self->n_lanes; i++) {
    gsize n = self->lanes[i].len;
    gsize n_checkpoints = (n + ROWS_PER_CHECKPOINT - 1) / ROWS_PER_CHECKPOINT;

    self->lanes[i] = (Lane){ .rows = g_new (guint32, n),
                             .times_ns = g_new (gint64, n_checkpoints),
                             .weights = g_new (guint64, n_checkpoints) };
  }
  deal (self, groups, query, tree, on_stack);
  return self;
}

EmberTally *
ember_tally_ref (EmberTally *tally)
{
  return g_atomic_rc_box_acquire (tally);
}

static void
tally_clear (gpointer data)
{
  EmberTally *self = data;

  for (gsize i = 0; i < self->n_lanes; i++) {
    g_free (self->lanes[i].rows);
    g_free (self->lanes[i].times_ns);
    g_free (self->lanes[i].weights);
  }
  g_free (self->lanes);
}

void
ember_tally_unref (EmberTally *tally)
{
  g_atomic_rc_box_release_full (tally, tally_clear);
}

/* Moves @sum, which is of the lane's first rows, on to all of those before @time_ns. */
static void
advance (const EmberTally *self, const Lane *lane, gint64 time_ns, EmberSum *sum)
{
  gsize low = sum->n_samples / ROWS_PER_CHECKPOINT + 1;
  gsize after = ember_times_find_after (
      lane->times_ns, 1, low, ((gsize) lane->len + ROWS_PER_CHECKPOINT - 1) / ROWS_PER_CHECKPOINT,
      time_ns - 1);

  if (after > low)
    *sum = (EmberSum){ lane->weights[after - 1], (after - 1) * ROWS_PER_CHECKPOINT };
  while (sum->n_samples < lane->len && self->time_ns[lane->rows[sum->n_samples]] < time_ns)
    sum->weight += self->column[lane->rows[sum->n_samples++]];
}

void
ember_tally_measure (const EmberTally *tally, EmberLaneKind kind, guint32 id, gint64 from_ns,
                     gint64 to_ns, EmberSum *sums, guint n_bins)
{
  gsize first = kind == EMBER_LANE_ALL_CPUS ? 0 : number_lane (tally->profile, kind, id);
  gsize n_lanes = kind == EMBER_LANE_ALL_CPUS ? tally->profile->n_cpus : 1;

  memset (sums, 0, n_bins * sizeof *sums);
  for (const Lane *lane = tally->lanes + first; lane < tally->lanes + first + n_lanes; lane++) {
    EmberSum sum = { 0 };

    advance (tally, lane, from_ns, &sum);
    for (guint i = 0; i < n_bins && sum.n_samples < lane->len; i++) {
      EmberSum before = sum;

      advance (tally, lane, ember_bin_get_edge (from_ns, to_ns, i + 1, n_bins), &sum);
      sums[i].weight += sum.weight - before.weight;
      sums[i].n_samples += sum.n_samples - before.n_samples;
    }
  }
}
