#include "analysis/layout/thread-calls.h"

#include "analysis/layout/sample-slices.h"
#include "analysis/layout/states.h"
#include "analysis/rows.h"
#include "analysis/samples.h"

#define LEVEL_BITS 4

/* What parts a sample from the one before; at level n, the worst of 16 to the power of n such. */
typedef struct _EmberSeam {
  gint64 pause_ns;
  guint32 n_shared;
} Seam;

typedef struct {
  gint64 start_ns;
  gint64 end_ns;
} Run;

static int
compare_weights (gconstpointer a, gconstpointer b)
{
  const EmberThreadWeight *first = a, *second = b;

  return EMBER_COMPARE (second->weight - second->idle_weight, first->weight - first->idle_weight);
}

GArray *
ember_threads_rank (const EmberCallTree *tree)
{
  g_autofree EmberThreadWeight *sums = g_new0 (EmberThreadWeight, tree->profile->n_threads);
  GArray *ranks = g_array_new (FALSE, FALSE, sizeof (EmberThreadWeight));
  g_auto (EmberSampleWalk) walk;

  ember_sample_walk_init_for_tree (&walk, tree, tree->query);
  while (ember_sample_walk_next (&walk)) {
    for (guint i = 0; i < walk.len; i++) {
      EmberThreadWeight *sum = &sums[walk.series->thread[walk.rows[i]]];

      sum->weight += walk.weights[i];
      if (walk.series->holds_waits &&
          ember_wait_get_state (tree->wait_kinds, walk.rows[i]) == EMBER_STATE_OTHERS)
        sum->idle_weight += walk.weights[i];
    }
  }
  for (EmberThreadId thread = 0; thread < tree->profile->n_threads; thread++) {
    sums[thread].thread = thread;
    if (sums[thread].weight > 0)
      g_array_append_val (ranks, sums[thread]);
  }
  g_array_sort (ranks, compare_weights);
  return ranks;
}

/* When @thread was on a CPU without a break. An empty run at the end of time closes the list. */
static Run *
list_runs (const EmberSlices *slices, EmberThreadId thread)
{
  GArray *runs = g_array_new (FALSE, FALSE, sizeof (Run));

  for (gsize row = 0; row < slices->len; row++) {
    if (slices->thread[row] != thread)
      continue;

    Run run = { slices->start_ns[row], slices->start_ns[row] + slices->duration_ns[row] };
    if (runs->len > 0 && g_array_index (runs, Run, runs->len - 1).end_ns >= run.start_ns)
      g_array_index (runs, Run, runs->len - 1).end_ns = run.end_ns;
    else
      g_array_append_val (runs, run);
  }
  g_array_append_vals (runs, &(Run){ G_MAXINT64, G_MAXINT64 }, 1);
  return (Run *) (gpointer) g_array_free (runs, FALSE);
}

/* @run is the first that ends after the sample. Its neighbours count even where a filter leaves
 * them out, since their time is not this sample's. */
static Run
time_sample (const EmberSeries *series, gsize row, const Run *run, gint64 period_ns)
{
  gint64 time_ns = series->time_ns[row];
  gint64 reach_ns = MIN (period_ns + period_ns / 2, G_MAXINT64 - 1 - time_ns);
  gboolean in_run = run->start_ns <= time_ns;
  gint64 limit_ns = in_run ? run->end_ns : run->start_ns;
  gboolean leaves_soon = in_run && limit_ns - time_ns <= reach_ns;
  Run span = { time_ns, leaves_soon ? limit_ns : time_ns + MIN (period_ns, reach_ns) };

  for (gsize i = row + 1; i < series->len && series->time_ns[i] - time_ns <= reach_ns; i++) {
    if (series->thread[i] == series->thread[row]) {
      span.end_ns = series->time_ns[i];
      break;
    }
  }
  span.end_ns = MIN (span.end_ns, limit_ns);

  if (!in_run || time_ns - run->start_ns > reach_ns)
    return span;
  for (gsize i = row; i > 0 && series->time_ns[i - 1] >= run->start_ns; i--)
    if (series->thread[i - 1] == series->thread[row])
      return span;
  return (Run){ run->start_ns, span.end_ns };
}

static guint32
count_rows (const EmberThreadCalls *self, EmberNodeId node)
{
  return MAX (self->tree->nodes[node].depth + 1, self->first_depth) - self->first_depth;
}

static EmberNodeId
find_common_caller (const EmberNode *nodes, EmberNodeId a, EmberNodeId b)
{
  while (a != b) {
    if (a > b)
      a = nodes[a].parent;
    else
      b = nodes[b].parent;
  }
  return a;
}

/* Adds the thread's samples and its waits to an array each, in order of time. Until they are
 * joined, weight_before is a sample's own weight. */
static void
collect (const EmberThreadCalls *self, GArray *samples, GArray *waits)
{
  const EmberCallTree *tree = self->tree;
  const EmberProfile *profile = tree->profile;
  gint64 period_ns = ember_metric_estimate_period (profile, tree->query->metric);
  g_autofree Run *runs = list_runs (&profile->slices, self->thread);
  const Run *run = runs;
  g_auto (EmberSampleWalk) walk;

  ember_sample_walk_init_for_tree (&walk, tree, tree->query);
  while (ember_sample_walk_next (&walk)) {
    for (guint i = 0; i < walk.len; i++) {
      gsize row = walk.rows[i];

      if (walk.series->thread[row] != self->thread || walk.weights[i] == 0)
        continue;

      EmberTimedSample sample = { .weight_before = walk.weights[i],
                                  .node =
                                      ember_call_tree_get_sample_node (tree, walk.series_id, row) };
      if (walk.series->holds_waits) {
        sample.start_ns = ember_sample_walk_get_time (&walk, i);
        sample.end_ns = sample.start_ns + (gint64) MIN (walk.weights[i], EMBER_MAX_TIME_NS);
        sample.wait = (guint32) row;
        g_array_append_val (waits, sample);
        continue;
      }
      while (run->end_ns <= walk.series->time_ns[row])
        run++;

      Run span = time_sample (walk.series, row, run, period_ns);
      sample.start_ns = span.start_ns;
      sample.end_ns = span.end_ns;
      sample.wait = EMBER_NONE;
      g_array_append_val (samples, sample);
    }
  }
}

/* A wait's times are measured and a sample's are guessed, so the sample gives way. */
static void
join_samples (EmberThreadCalls *self, const GArray *samples, const GArray *waits)
{
  const EmberCallTree *tree = self->tree;
  gint64 limit_ns = MIN (tree->query->to_ns, tree->profile->duration_ns);
  EmberTimedSample last = { .end_ns = tree->query->from_ns, .node = EMBER_ROOT_NODE };

  self->n_samples = (gsize) samples->len + waits->len;
  self->samples = g_new (EmberTimedSample, self->n_samples + 1);
  for (guint i = 0, j = 0; (gsize) i + j < self->n_samples;) {
    const EmberTimedSample *wait =
        j < waits->len ? &g_array_index (waits, EmberTimedSample, j) : NULL;
    gboolean runs =
        wait == NULL || (i < samples->len &&
                         g_array_index (samples, EmberTimedSample, i).start_ns < wait->start_ns);
    EmberTimedSample next = runs ? g_array_index (samples, EmberTimedSample, i) : *wait;

    last.start_ns = MAX (next.start_ns, last.end_ns);
    last.end_ns = MIN (next.end_ns, runs && wait != NULL ? wait->start_ns : limit_ns);
    last.end_ns = MAX (last.end_ns, last.start_ns);
    last.n_shared = count_rows (self, find_common_caller (tree->nodes, last.node, next.node));
    last.node = next.node;
    last.wait = next.wait;
    self->samples[(gsize) i + j] = last;
    last.covered_before_ns += last.end_ns - last.start_ns;
    last.weight_before += next.weight_before;
    last.n_waits_before += !runs;
    self->n_rows = MAX (self->n_rows, count_rows (self, last.node));
    *(runs ? &i : &j) += 1;
  }
  self->samples[self->n_samples] = last;
}

static Seam
get_seam (const EmberThreadCalls *self, guint level, gsize index)
{
  if (level > 0)
    return self->seams[level][index];
  if (index == 0 || index >= self->n_samples)
    return (Seam){ 0 };
  return (Seam){ self->samples[index].start_ns - self->samples[index - 1].end_ns,
                 self->samples[index].n_shared };
}

static void
index_seams (EmberThreadCalls *self)
{
  for (guint level = 1; level < EMBER_N_SEAM_LEVELS; level++) {
    gsize n_below = (self->n_samples >> (LEVEL_BITS * (level - 1))) + 1;

    self->seams[level] = g_new0 (Seam, (n_below >> LEVEL_BITS) + 1);
    for (gsize i = 0; i < n_below; i++) {
      Seam *worst = &self->seams[level][i >> LEVEL_BITS];
      Seam seam = get_seam (self, level - 1, i);

      if (i % (1 << LEVEL_BITS) == 0)
        *worst = seam;
      worst->pause_ns = MAX (worst->pause_ns, seam.pause_ns);
      worst->n_shared = MIN (worst->n_shared, seam.n_shared);
    }
  }
}

EmberThreadCalls *
ember_thread_calls_new (const EmberCallTree *tree, EmberThreadId thread)
{
  static const guint32 first_depths[] = {
    [EMBER_GROUP_NOTHING] = 1, [EMBER_GROUP_PROCESSES] = 2, [EMBER_GROUP_THREADS] = 3
  };
  EmberThreadCalls *self = g_new0 (EmberThreadCalls, 1);
  g_autoptr (GArray) samples = g_array_new (FALSE, FALSE, sizeof (EmberTimedSample));
  g_autoptr (GArray) waits = g_array_new (FALSE, FALSE, sizeof (EmberTimedSample));

  self->tree = ember_call_tree_ref ((EmberCallTree *) tree->top_down);
  self->thread = thread;
  self->first_depth = first_depths[tree->query->grouping];
  collect (self, samples, waits);
  join_samples (self, samples, waits);
  index_seams (self);
  return self;
}

void
ember_thread_calls_free (EmberThreadCalls *calls)
{
  for (guint level = 0; level < EMBER_N_SEAM_LEVELS; level++)
    g_free (calls->seams[level]);
  ember_call_tree_unref (calls->tree);
  g_free (calls->samples);
  g_free (calls);
}

gsize
ember_thread_calls_find (const EmberThreadCalls *calls, gint64 time_ns)
{
  gsize first = 0;

  for (gsize n = calls->n_samples; n > 0;) {
    gboolean is_later = calls->samples[first + n / 2].end_ns <= time_ns;

    first += is_later ? n / 2 + 1 : 0;
    n = is_later ? (n - 1) / 2 : n / 2;
  }
  return first;
}

guint32
ember_thread_calls_get_height (const EmberThreadCalls *calls, gsize sample)
{
  return count_rows (calls, calls->samples[sample].node);
}

/* How many seams in a row hold, from @edge on or before it: a whole block's, or 0. The seams before
 * the first sample and after the last never do. */
static gsize
count_holding (const EmberThreadCalls *self, gsize edge, gboolean back, guint32 row,
               gint64 pause_ns)
{
  gsize n = 0;

  for (guint level = 0; level < EMBER_N_SEAM_LEVELS; level++) {
    gsize size = (gsize) 1 << (LEVEL_BITS * level);

    if (edge % size != 0)
      break;

    Seam seam = get_seam (self, level, edge / size - (back ? 1 : 0));
    if (seam.n_shared <= row || seam.pause_ns >= pause_ns)
      break;
    n = size;
  }
  return n;
}

EmberCall
ember_thread_calls_measure (const EmberThreadCalls *calls, gsize sample, guint32 row,
                            gint64 pause_ns)
{
  EmberCall call = { calls->samples[sample].node, row, .first = sample, .end = sample + 1 };
  gsize n;

  while ((n = count_holding (calls, call.first + 1, TRUE, row, pause_ns)) > 0)
    call.first -= n;
  while ((n = count_holding (calls, call.end, FALSE, row, pause_ns)) > 0)
    call.end += n;
  call.start_ns = calls->samples[call.first].start_ns;
  call.end_ns = calls->samples[call.end - 1].end_ns;
  call.weight = calls->samples[call.end].weight_before - calls->samples[call.first].weight_before;
  return call;
}

EmberCall
ember_thread_calls_get (const EmberThreadCalls *calls, gsize sample, guint32 row, gint64 pause_ns)
{
  EmberCall call = ember_thread_calls_measure (calls, sample, row, pause_ns);

  while (count_rows (calls, call.node) > row + 1)
    call.node = calls->tree->nodes[call.node].parent;
  return call;
}

gboolean
ember_thread_calls_seek (const EmberThreadCalls *calls, gsize *sample, guint32 row, gboolean back)
{
  for (gsize i = *sample; i < calls->n_samples; i = back ? i - 1 : i + 1) {
    if (ember_thread_calls_get_height (calls, i) > row) {
      *sample = i;
      return TRUE;
    }
  }
  return FALSE;
}
