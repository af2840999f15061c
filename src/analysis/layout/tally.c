#include "analysis/layout/tally.h"

#define BLOCK_ROWS 2048

/* What a lane has up to the end of a block of the series' rows. A lane lists only the blocks in
 * which it has samples, and not the samples: those of a block are few enough to scan. */
typedef struct {
  guint32 block;
  guint32 n_samples;
  guint64 weight;
} Checkpoint;

typedef struct {
  Checkpoint *checkpoints;
  guint32 len;
  Checkpoint last; /* while it is built */
} Lane;

struct _EmberTally {
  const EmberProfile *profile;
  const EmberSeries *series;
  const guint64 *column;
  guint64 *chosen; /* a bit for each row: whether it counts */
  guint32 *thread_group;
  Lane *lanes; /* all CPUs, CPUs, threads, groups */
  gsize n_lanes;
  Checkpoint *checkpoints;
};

static gsize
number_lane (const EmberProfile *profile, EmberLaneKind kind, guint32 id)
{
  if (kind == EMBER_LANE_ALL_CPUS)
    return 0;
  if (kind == EMBER_LANE_CPU)
    return (gsize) 1 + id;
  return (gsize) 1 + profile->n_cpus + (kind == EMBER_LANE_GROUP ? profile->n_threads : 0) + id;
}

/* Only counts the blocks, until the lane has room. */
static inline void
append (Lane *lane, guint32 row, guint64 weight)
{
  lane->len += lane->len == 0 || lane->last.block != row / BLOCK_ROWS;
  lane->last =
      (Checkpoint){ row / BLOCK_ROWS, lane->last.n_samples + 1, lane->last.weight + weight };
  if (lane->checkpoints != NULL)
    lane->checkpoints[lane->len - 1] = lane->last;
}

static guint64 *
choose_rows (const EmberTally *self, const EmberQuery *query, const EmberCallTree *tree,
             const guint8 *on_stack)
{
  guint64 *chosen = g_new0 (guint64, self->series->len / 64 + 1);
  g_auto (EmberSampleWalk) walk;

  if (tree != NULL)
    ember_sample_walk_init_for_tree (&walk, tree, query);
  else
    ember_sample_walk_init (&walk, self->profile, query);
  while (ember_sample_walk_next (&walk) && !walk.series->holds_waits) {
    const EmberNodeId *nodes = tree != NULL ? ember_sample_walk_find_nodes (&walk) : NULL;

    for (guint i = 0; i < walk.len; i++) {
      guint64 counts = (walk.weights[i] != 0) & (nodes == NULL || on_stack[nodes[i]] != 0);

      chosen[walk.rows[i] / 64] |= counts << walk.rows[i] % 64;
    }
  }
  return chosen;
}

static void
deal (EmberTally *self)
{
  const EmberProfile *profile = self->profile;
  const EmberSeries *series = self->series;
  g_autofree guint32 *cpu_index = ember_profile_index_cpus (profile);
  Lane *of_cpus = &self->lanes[number_lane (profile, EMBER_LANE_CPU, 0)];
  Lane *of_threads = &self->lanes[number_lane (profile, EMBER_LANE_THREAD, 0)];
  Lane *of_groups = &self->lanes[number_lane (profile, EMBER_LANE_GROUP, 0)];

  for (guint32 first = 0; first < MIN (series->len, G_MAXINT32); first += 64) {
    for (guint64 bits = self->chosen[first / 64]; bits != 0; bits &= bits - 1) {
      guint32 row = first + (guint32) __builtin_ctzll (bits);
      EmberThreadId thread = series->thread[row];
      guint32 cpu = cpu_index[series->cpu[row]];
      guint64 weight = self->column[row];

      append (&of_threads[thread], row, weight);
      append (&of_groups[self->thread_group[thread]], row, weight);
      if (cpu != EMBER_NONE)
        append (&of_cpus[cpu], row, weight);
      if (series->cpu[row] != EMBER_NO_CPU)
        append (&self->lanes[number_lane (profile, EMBER_LANE_ALL_CPUS, 0)], row, weight);
    }
  }
}

static void
make_room (EmberTally *self)
{
  gsize n = 0;

  for (gsize i = 0; i < self->n_lanes; i++)
    n += self->lanes[i].len;
  self->checkpoints = g_new (Checkpoint, n + 1);
  for (gsize i = 0; i < self->n_lanes; i++) {
    n -= self->lanes[i].len;
    self->lanes[i] = (Lane){ .checkpoints = self->checkpoints + n };
  }
}

EmberTally *
ember_tally_new (const EmberProfile *profile, const EmberGroups *groups, const EmberQuery *query,
                 const EmberCallTree *tree, const guint8 *on_stack)
{
  EmberTally *self = g_atomic_rc_box_new0 (EmberTally);
  const EmberMetric *metric = &profile->metrics[query->metric];

  self->profile = profile;
  self->series = &profile->series[metric->series];
  self->column = self->series->weights[metric->column];
  self->n_lanes = number_lane (profile, EMBER_LANE_GROUP, groups->n_groups);
  self->lanes = g_new0 (Lane, self->n_lanes);
  self->thread_group = g_memdup2 (groups->thread_group, profile->n_threads * sizeof (guint32));
  self->chosen = choose_rows (self, query, tree, on_stack);
  deal (self);
  make_room (self);
  deal (self);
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

  g_free (self->chosen);
  g_free (self->thread_group);
  g_free (self->checkpoints);
  g_free (self->lanes);
}

void
ember_tally_unref (EmberTally *tally)
{
  g_atomic_rc_box_release_full (tally, tally_clear);
}

/* Inlined for each @kind, so that the loop has no choice to make. */
static inline __attribute__ ((always_inline)) EmberSum
scan_for (const EmberTally *self, EmberLaneKind kind, guint32 id, gsize first, gsize end)
{
  const EmberThreadId *threads = self->series->thread;
  const EmberCpu *cpus = self->series->cpu;
  EmberSum sum = { 0 };

  for (gsize row = first; row < end; row++) {
    if (kind == EMBER_LANE_THREAD ? threads[row] != id : kind == EMBER_LANE_CPU && cpus[row] != id)
      continue;

    guint64 counts =
        self->chosen[row / 64] >> row % 64 & 1 &
        (kind == EMBER_LANE_GROUP ? self->thread_group[threads[row]] == id
                                  : kind != EMBER_LANE_ALL_CPUS || cpus[row] != EMBER_NO_CPU);
    sum.weight += counts * self->column[row];
    sum.n_samples += counts;
  }
  return sum;
}

static EmberSum
scan (const EmberTally *self, EmberLaneKind kind, guint32 id, gsize first, gsize end)
{
  switch (kind) {
  case EMBER_LANE_THREAD:
    return scan_for (self, EMBER_LANE_THREAD, id, first, end);
  case EMBER_LANE_GROUP:
    return scan_for (self, EMBER_LANE_GROUP, id, first, end);
  case EMBER_LANE_CPU:
    return scan_for (self, EMBER_LANE_CPU, self->profile->cpus[id], first, end);
  default:
    return scan_for (self, EMBER_LANE_ALL_CPUS, id, first, end);
  }
}

/* What a lane has before @row. */
typedef struct {
  gsize row;
  EmberSum sum;
} Place;

/* From where it is or from the block's start or end, whichever is nearest. */
static void
advance (const EmberTally *self, EmberLaneKind kind, guint32 id, gint64 time_ns, Place *place)
{
  const Lane *lane = &self->lanes[number_lane (self->profile, kind, id)];
  gsize row = ember_series_find (self->series, time_ns);
  gsize block = row / BLOCK_ROWS;
  gsize end = MIN ((block + 1) * BLOCK_ROWS, self->series->len);
  guint32 at = 0;

  for (guint32 high = lane->len; at < high;) {
    guint32 middle = at + (high - at) / 2;

    if (lane->checkpoints[middle].block < block)
      at = middle + 1;
    else
      high = middle;
  }
  if (at > 0 && place->row <= block * BLOCK_ROWS)
    place->sum =
        (EmberSum){ lane->checkpoints[at - 1].weight, lane->checkpoints[at - 1].n_samples };
  place->row = MAX (place->row, block * BLOCK_ROWS);

  if (at < lane->len && lane->checkpoints[at].block == block) {
    const Checkpoint *next = &lane->checkpoints[at];
    gboolean back = end - row < row - place->row;
    EmberSum part = scan (self, kind, id, back ? row : place->row, back ? end : row);

    place->sum =
        back ? (EmberSum){ next->weight - part.weight, next->n_samples - part.n_samples }
             : (EmberSum){ place->sum.weight + part.weight, place->sum.n_samples + part.n_samples };
  }
  place->row = row;
}

void
ember_tally_measure (const EmberTally *tally, EmberLaneKind kind, guint32 id, gint64 from_ns,
                     gint64 to_ns, EmberSum *sums, guint n_bins)
{
  Place place = { 0 };

  advance (tally, kind, id, from_ns, &place);
  for (guint i = 0; i < n_bins; i++) {
    EmberSum before = place.sum;

    advance (tally, kind, id, ember_bin_get_edge (from_ns, MAX (to_ns, from_ns), i + 1, n_bins),
             &place);
    sums[i] =
        (EmberSum){ place.sum.weight - before.weight, place.sum.n_samples - before.n_samples };
  }
}
