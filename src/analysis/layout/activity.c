#include "analysis/layout/activity.h"

#include <string.h>

#include "analysis/layout/mark-rows.h"
#include "analysis/layout/sample-slices.h"

#define COVERS_PER_PIXEL 8
#define WIDEST_BIN 8
#define SLACK_BINS 6 /* so many are calmed into one anyway, where they flicker */

/* What follows from the profile alone, and so outlasts every change of query. */
struct _EmberActivityBase {
  EmberProfile *profile;
  EmberSlices estimate;
  const EmberSlices *slices;
  EmberThreadRecord *records;
  EmberCovers *waits;
  guint32 states;
  GArray *mark_rows;
  GArray *cpu_facts;
  EmberGaps *gaps;
};

typedef struct _EmberActivityBase Base;

gboolean
ember_query_passes_thread (const EmberQuery *query, const EmberProfile *profile,
                           EmberThreadId thread)
{
  return (query->threads.len == 0 || ember_id_set_contains (&query->threads, thread)) &&
         (query->processes.len == 0 ||
          ember_id_set_contains (&query->processes, profile->threads[thread].process));
}

gboolean
ember_query_passes_cpu (const EmberQuery *query, EmberCpu cpu)
{
  return query->cpus.len == 0 || ember_id_set_contains (&query->cpus, cpu);
}

guint32 *
ember_profile_index_cpus (const EmberProfile *profile)
{
  guint32 *index = g_new (guint32, EMBER_NO_CPU + 1);

  memset (index, 0xff, (EMBER_NO_CPU + 1) * sizeof *index);
  for (guint32 i = 0; i < profile->n_cpus; i++)
    index[profile->cpus[i]] = i;
  return index;
}

static EmberCovers *
cover_waits (const EmberWaitKinds *kinds, guint32 *seen)
{
  guint8 *states = g_malloc (kinds->waits->len + 1);

  for (gsize row = 0; row < kinds->waits->len; row++) {
    states[row] = (guint8) ember_wait_get_state (kinds, row);
    *seen |= 1U << states[row];
  }
  return ember_covers_new (&(EmberCovers){ .sort = EMBER_COVER_WAITS,
                                           .profile = kinds->profile,
                                           .channels = states,
                                           .n_covers = kinds->profile->n_threads },
                           NULL, NULL);
}

static Base *
base_new (EmberProfile *profile, const EmberWaitKinds *kinds)
{
  Base *base = g_atomic_rc_box_new0 (Base);

  base->profile = ember_profile_ref (profile);
  base->slices = profile->slices.len > 0 ? &profile->slices : &base->estimate;
  if (profile->slices.len == 0 && profile->has_times)
    ember_slices_estimate (&base->estimate, profile);
  if (base->slices->len > 0)
    base->states = 1U << EMBER_STATE_RUNNING;
  if (kinds != NULL && kinds->waits->len > 0)
    base->waits = cover_waits (kinds, &base->states);
  else if (profile->slices.len > 0)
    base->states |= 1U << EMBER_STATE_RUNNABLE | 1U << EMBER_STATE_WAITING;
  base->records = ember_threads_sum_up (profile, base->slices,
                                        base->waits != NULL ? base->waits->channels : NULL);
  base->mark_rows = ember_mark_rows_list (profile);
  base->cpu_facts = ember_cpu_facts_list (profile);
  base->gaps = ember_gaps_new (profile);
  return base;
}

static void
base_clear (gpointer data)
{
  Base *base = data;

  g_clear_pointer (&base->waits, ember_covers_unref);
  g_array_unref (base->mark_rows);
  g_array_unref (base->cpu_facts);
  ember_gaps_free (base->gaps);
  g_free (base->records);
  ember_slices_clear (&base->estimate);
  ember_profile_unref (base->profile);
}

static EmberCovers *
cover_cpus (const EmberActivity *self)
{
  const EmberProfile *profile = self->profile;
  g_autofree guint32 *cpu_index = ember_profile_index_cpus (profile);
  g_autofree guint32 *zeros = g_new0 (guint32, profile->n_threads + 1);
  guint8 *channels = g_malloc (profile->n_threads + 1);

  for (EmberThreadId i = 0; i < profile->n_threads; i++)
    channels[i] =
        (guint8) (self->groups->process_color[profile->threads[i].process] +
                  (ember_query_passes_thread (self->query, profile, i) ? 0 : EMBER_N_COLORS));
  return ember_covers_new (&(EmberCovers){ .sort = EMBER_COVER_COLORS,
                                           .profile = profile,
                                           .slices = self->base->slices,
                                           .channels = channels,
                                           .n_covers = profile->n_cpus },
                           zeros, cpu_index);
}

static EmberCovers
plan_runs (const EmberActivity *self, EmberCoverSort sort, gsize n_covers)
{
  guint8 *channels = g_malloc (EMBER_NO_CPU + 1);

  for (guint cpu = 0; cpu <= EMBER_NO_CPU; cpu++)
    channels[cpu] = ember_query_passes_cpu (self->query, (EmberCpu) cpu) ? EMBER_STATE_RUNNING
                                                                         : EMBER_STATE_FILTERED;
  return (EmberCovers){ .sort = sort,
                        .profile = self->profile,
                        .slices = self->base->slices,
                        .channels = channels,
                        .n_covers = n_covers };
}

/* A group's lane is the sum of its threads' covers. One with more threads than there are CPUs, a
 * crowd, gets a cover per CPU instead, so that no lane sums more than that. Returns how many those
 * are. Their order does not depend on the metric. */
static gsize
number_crowds (EmberActivity *self)
{
  const EmberProfile *profile = self->profile;
  guint32 n = 0;

  self->crowd_of_thread = g_new (guint32, profile->n_threads + 1);
  memset (self->crowd_of_thread, 0xff, profile->n_threads * sizeof (guint32));
  for (EmberThreadId i = 0; i < profile->n_threads && profile->n_cpus > 0; i++) {
    const EmberGroup *group = &self->groups->groups[self->groups->thread_group[i]];

    if (group->n_threads <= profile->n_cpus || self->crowd_of_thread[i] != EMBER_NONE)
      continue;
    for (guint32 j = 0; j < group->n_threads; j++)
      self->crowd_of_thread[group->threads[j]] = n;
    n += profile->n_cpus;
  }
  return n;
}

static void
cover_threads (EmberActivity *self, gsize n_of_crowds)
{
  g_autofree guint32 *cpu_index = ember_profile_index_cpus (self->profile);
  EmberCovers of_threads = plan_runs (
      self, self->waits != NULL ? EMBER_COVER_RUNS : EMBER_COVER_STATES, self->profile->n_threads);
  EmberCovers of_crowds = plan_runs (self, EMBER_COVER_RUNS, n_of_crowds);

  self->threads = ember_covers_new (&of_threads, NULL, NULL);
  self->crowds = ember_covers_new (&of_crowds, self->crowd_of_thread, cpu_index);
}

static EmberTally *
tally_events (const EmberActivity *self)
{
  g_autoptr (EmberQuery) all = ember_query_new ();
  g_autoptr (EmberQuery) query = ember_query_with_metric (all, self->query->metric);

  return ember_tally_new (self->profile, self->groups, query, NULL, NULL);
}

static gboolean
sets_equal (const EmberIdSet *a, const EmberIdSet *b)
{
  return a->len == b->len && (a->len == 0 || memcmp (a->ids, b->ids, a->len * sizeof *a->ids) == 0);
}

static gboolean
filter_same_threads (const EmberQuery *a, const EmberQuery *b)
{
  return sets_equal (&a->processes, &b->processes) && sets_equal (&a->threads, &b->threads);
}

/* Takes from @kin (optional), which is of the same profile, all that the query leaves as it was. */
static void
build_indices (EmberActivity *self, const EmberActivity *kin)
{
  gboolean same_threads = kin != NULL && filter_same_threads (kin->query, self->query);
  gboolean same_cpus = kin != NULL && sets_equal (&kin->query->cpus, &self->query->cpus);
  gsize n_of_crowds = number_crowds (self);

  self->cpus = same_threads ? ember_covers_ref (kin->cpus) : cover_cpus (self);
  if (same_cpus) {
    self->threads = ember_covers_ref (kin->threads);
    self->crowds = ember_covers_ref (kin->crowds);
  } else {
    cover_threads (self, n_of_crowds);
  }
  if (self->measure == EMBER_MEASURE_EVENTS)
    self->events = kin != NULL && kin->query->metric == self->query->metric
                       ? ember_tally_ref (kin->events)
                       : tally_events (self);
  self->tracks = kin != NULL ? g_ptr_array_ref (kin->tracks)
                             : ember_plots_of_tracks (self->profile, self->groups);
  self->rates = same_threads && same_cpus ? g_ptr_array_ref (kin->rates)
                                          : ember_plots_of_events (self->profile, self->query);
}

EmberActivity *
ember_activity_new (EmberProfile *profile, EmberWaitKinds *kinds, EmberQuery *query,
                    const EmberActivity *earlier)
{
  EmberActivity *self = g_atomic_rc_box_new0 (EmberActivity);
  const EmberActivity *kin = earlier != NULL && earlier->profile == profile ? earlier : NULL;
  Base *base = kin != NULL ? g_atomic_rc_box_acquire (kin->base) : base_new (profile, kinds);

  *self = (EmberActivity){
    .profile = profile,
    .kinds = kinds != NULL ? ember_wait_kinds_ref (kinds) : NULL,
    .query = ember_query_ref (query),
    .measure = ember_profile_get_measure (profile, query->metric),
    .groups = ember_groups_new (profile, base->records,
                                ember_threads_weigh (profile, base->records, query->metric),
                                earlier != NULL ? earlier->groups : NULL),
    .estimated = profile->slices.len == 0,
    .states = base->states,
    .mark_rows = base->mark_rows,
    .cpu_facts = (const EmberCpuFacts *) (gpointer) base->cpu_facts->data,
    .gaps = base->gaps,
    .base = base,
    .waits = base->waits,
  };
  build_indices (self, kin);
  return self;
}

EmberActivity *
ember_activity_ref (EmberActivity *activity)
{
  return g_atomic_rc_box_acquire (activity);
}

static void
activity_clear (gpointer data)
{
  EmberActivity *self = data;

  ember_covers_unref (self->cpus);
  ember_covers_unref (self->threads);
  ember_covers_unref (self->crowds);
  g_free (self->crowd_of_thread);
  g_clear_pointer (&self->events, ember_tally_unref);
  g_ptr_array_unref (self->tracks);
  g_ptr_array_unref (self->rates);
  ember_groups_free (self->groups);
  ember_query_unref (self->query);
  g_clear_pointer (&self->kinds, ember_wait_kinds_unref);
  g_atomic_rc_box_release_full (self->base, base_clear);
}

void
ember_activity_unref (EmberActivity *activity)
{
  g_atomic_rc_box_release_full (activity, activity_clear);
}

gboolean
ember_activity_is_current (const EmberActivity *activity, const EmberProfile *profile,
                           const EmberQuery *query)
{
  return activity->profile == profile && activity->query->metric == query->metric &&
         filter_same_threads (activity->query, query) &&
         sets_equal (&activity->query->cpus, &query->cpus);
}

gint64
ember_bin_get_busy (const EmberBin *bin, EmberLaneKind kind)
{
  guint n = kind == EMBER_LANE_CPU || kind == EMBER_LANE_ALL_CPUS ? EMBER_N_CHANNELS
                                                                  : EMBER_STATE_FILTERED + 1;
  gint64 busy_ns = 0;

  for (guint channel = 0; channel < n; channel++)
    busy_ns += bin->time_ns[channel];
  return busy_ns;
}

const EmberThreadId *
ember_activity_get_threads (const EmberActivity *activity, EmberLaneKind kind, const guint32 *id,
                            guint32 *n)
{
  if (kind == EMBER_LANE_GROUP) {
    *n = activity->groups->groups[*id].n_threads;
    return activity->groups->groups[*id].threads;
  }
  *n = kind == EMBER_LANE_THREAD;
  return id;
}

/* The covers that a lane sums: @n from @first on, or those that @threads lists. */
typedef struct {
  const EmberCovers *covers;
  gsize first;
  guint32 n;
  const EmberThreadId *threads;
} CoverSet;

static CoverSet
find_covers (const EmberActivity *activity, EmberLaneKind kind, const guint32 *id)
{
  guint32 n_cpus = activity->profile->n_cpus;
  CoverSet set = { .covers = activity->threads };

  if (kind == EMBER_LANE_ALL_CPUS)
    return (CoverSet){ activity->cpus, 0, n_cpus, NULL };
  if (kind == EMBER_LANE_CPU)
    return (CoverSet){ activity->cpus, *id, 1, NULL };
  set.threads = ember_activity_get_threads (activity, kind, id, &set.n);
  if (set.n > 1 && activity->crowd_of_thread[set.threads[0]] != EMBER_NONE)
    return (CoverSet){ activity->crowds, activity->crowd_of_thread[set.threads[0]], n_cpus, NULL };
  return set;
}

guint
ember_activity_suggest_bins (const EmberActivity *activity, EmberLaneKind kind, guint32 id,
                             guint n_pixels)
{
  guint32 n_covers = find_covers (activity, kind, &id).n;

  return MAX (1, n_pixels / CLAMP (n_covers / COVERS_PER_PIXEL, 1, WIDEST_BIN));
}

static void
measure (const EmberActivity *activity, EmberLaneKind kind, guint32 id, gint64 from_ns,
         gint64 to_ns, gint64 slack_ns, EmberBin *bins, guint n_bins)
{
  g_autofree gint64 *edges_ns = g_new (gint64, n_bins + 1);
  CoverSet set = find_covers (activity, kind, &id);

  for (guint i = 0; i <= n_bins; i++)
    edges_ns[i] =
        MIN (ember_bin_get_edge (from_ns, to_ns, i, n_bins), activity->profile->duration_ns);
  for (guint i = 0; i < n_bins; i++)
    bins[i] = (EmberBin){ .owner = EMBER_NONE };
  for (guint32 i = 0; i < set.n; i++)
    ember_covers_measure (set.covers, set.threads != NULL ? set.threads[i] : set.first + i,
                          edges_ns, slack_ns, bins, n_bins);
  if (set.threads != NULL && set.n == 1 && activity->waits != NULL)
    ember_covers_measure (activity->waits, set.threads[0], edges_ns, slack_ns, bins, n_bins);
  for (guint i = 0; i < n_bins && kind == EMBER_LANE_ALL_CPUS; i++)
    bins[i].owner = EMBER_NONE;
}

void
ember_activity_measure (const EmberActivity *activity, EmberLaneKind kind, guint32 id,
                        gint64 from_ns, gint64 to_ns, EmberBin *bins, guint n_bins)
{
  measure (activity, kind, id, from_ns, to_ns, 0, bins, n_bins);
}

void
ember_activity_sketch (const EmberActivity *activity, EmberLaneKind kind, guint32 id,
                       gint64 from_ns, gint64 to_ns, EmberBin *bins, guint n_bins)
{
  gint64 bin_ns = (to_ns - from_ns) / n_bins;
  guint n_slack = find_covers (activity, kind, &id).n == 1 ? MIN (SLACK_BINS, n_bins) : 1;

  measure (activity, kind, id, from_ns, to_ns, bin_ns * n_slack, bins, n_bins);
}

guint64
ember_activity_weigh (const EmberActivity *activity, EmberLaneKind kind, guint32 id, gint64 from_ns,
                      gint64 to_ns)
{
  guint32 n_threads;
  const EmberThreadId *threads = ember_activity_get_threads (activity, kind, &id, &n_threads);
  EmberBin bin = { .owner = EMBER_NONE };
  EmberSum sum = { 0 };

  if (activity->measure == EMBER_MEASURE_EVENTS) {
    ember_tally_measure (activity->events, kind, id, from_ns, to_ns, &sum, 1);
    return sum.weight;
  }
  if (activity->measure != EMBER_MEASURE_WAITING) {
    ember_activity_measure (activity, kind, id, from_ns, to_ns, &bin, 1);
    sum.weight = (guint64) ember_bin_get_busy (&bin, kind);
  }
  if (activity->measure == EMBER_MEASURE_RUNNING || activity->waits == NULL)
    return sum.weight;

  for (guint32 i = 0; i < n_threads; i++) {
    bin = (EmberBin){ .owner = EMBER_NONE };
    ember_covers_measure (activity->waits, threads[i], (gint64[]){ from_ns, to_ns }, 0, &bin, 1);
    for (guint state = 0; state < EMBER_N_STATES; state++)
      sum.weight += (guint64) bin.time_ns[state];
  }
  return sum.weight;
}
