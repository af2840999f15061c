#include "analysis/layout/occurrences.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/layout/sample-slices.h"
#include "analysis/rows.h"
#include "analysis/samples.h"

/* Lanes are numbered: CPUs, threads, groups. */
static gsize
lane_number (const EmberProfile *profile, EmberLaneKind kind, guint32 id)
{
  if (kind == EMBER_LANE_CPU)
    return id;
  return (gsize) profile->n_cpus + (kind == EMBER_LANE_GROUP ? profile->n_threads : 0) + id;
}

static EmberQuery *
without_range (const EmberQuery *query)
{
  return ember_query_with_range (query, 0, G_MAXINT64);
}

/* Advances each lane's entry in @next once per sample, and stores the times if there is room. */
static void
deal_samples (EmberOccurrences *self, const guint8 *on_stack, gsize *next)
{
  const EmberProfile *profile = self->tree->profile;
  g_autofree guint32 *cpu_index = ember_profile_index_cpus (profile);
  g_autoptr (EmberQuery) query = without_range (self->tree->query);
  g_auto (EmberSampleWalk) walk;

  ember_sample_walk_init_for_tree (&walk, self->tree, query);
  while (ember_sample_walk_next (&walk)) {
    const EmberNodeId *nodes = ember_call_tree_get_sample_nodes (self->tree, walk.series_id);

    for (guint i = 0; i < walk.len; i++) {
      gsize row = walk.rows[i];
      EmberThreadId thread = walk.series->thread[row];

      if (!on_stack[nodes[row]] || walk.weights[i] == 0)
        continue;

      gsize lanes[] = {
        lane_number (profile, EMBER_LANE_THREAD, thread),
        lane_number (profile, EMBER_LANE_GROUP, self->activity->groups->thread_group[thread]),
        cpu_index[walk.series->cpu[row]],
      };
      for (guint j = 0; j < G_N_ELEMENTS (lanes) && lanes[j] != EMBER_NONE; j++) {
        if (self->ticks != NULL)
          self->ticks[next[lanes[j]]] = (guint32) (walk.series->time_ns[row] >> self->shift);
        next[lanes[j]]++;
      }
    }
  }
}

static int
compare_ticks (const void *a, const void *b)
{
  return EMBER_COMPARE (*(const guint32 *) a, *(const guint32 *) b);
}

/* Only a metric of several series leaves them out of order. */
static void
sort_ticks (guint32 *ticks, gsize n)
{
  for (gsize i = 1; i < n; i++) {
    if (ticks[i - 1] > ticks[i]) {
      qsort (ticks, n, sizeof *ticks, compare_ticks);
      return;
    }
  }
}

EmberOccurrences *
ember_occurrences_new (EmberActivity *activity, EmberCallTree *tree, EmberFunctionId function)
{
  EmberOccurrences *self = g_atomic_rc_box_new0 (EmberOccurrences);
  const EmberProfile *profile = tree->profile;
  gsize n_lanes = lane_number (profile, EMBER_LANE_GROUP, activity->groups->n_groups);
  g_autofree guint8 *functions =
      ember_id_set_to_flags (&(EmberIdSet){ &function, 1 }, profile->names->n_functions);
  g_autofree guint8 *on_stack = ember_call_tree_mark_below (tree, functions);

  self->activity = ember_activity_ref (activity);
  self->tree = ember_call_tree_ref (tree);
  self->function = function;
  self->period_ns = ember_series_estimate_period (
      &profile->series[profile->metrics[tree->query->metric].series], profile->n_threads);
  while (profile->duration_ns >> self->shift > G_MAXUINT32)
    self->shift++;

  self->lane_start = g_new0 (gsize, n_lanes + 1);
  deal_samples (self, on_stack, self->lane_start + 1);
  for (gsize lane = 0; lane < n_lanes; lane++)
    self->lane_start[lane + 1] += self->lane_start[lane];

  g_autofree gsize *next = g_memdup2 (self->lane_start, (n_lanes + 1) * sizeof *next);
  self->ticks = g_new0 (guint32, self->lane_start[n_lanes] + 1);
  deal_samples (self, on_stack, next);
  for (gsize lane = 0; lane < n_lanes; lane++)
    sort_ticks (self->ticks + self->lane_start[lane], next[lane] - self->lane_start[lane]);
  return self;
}

gboolean
ember_occurrences_is_current (const EmberOccurrences *occurrences, const EmberActivity *activity,
                              const EmberCallTree *tree, EmberFunctionId function)
{
  g_autoptr (EmberQuery) had = without_range (occurrences->tree->query);
  g_autoptr (EmberQuery) wanted = without_range (tree->query);

  return occurrences->activity == activity && occurrences->function == function &&
         ember_query_equal (had, wanted);
}

EmberOccurrences *
ember_occurrences_ref (EmberOccurrences *occurrences)
{
  return g_atomic_rc_box_acquire (occurrences);
}

static void
occurrences_clear (gpointer data)
{
  EmberOccurrences *self = data;

  ember_activity_unref (self->activity);
  ember_call_tree_unref (self->tree);
  g_free (self->lane_start);
  g_free (self->ticks);
}

void
ember_occurrences_unref (EmberOccurrences *occurrences)
{
  g_atomic_rc_box_release_full (occurrences, occurrences_clear);
}

/* The first place from @low on, and before @end, whose sample is at or after @time_ns. Gallops,
 * because the next bin's edge is near. */
static gsize
find_place (const EmberOccurrences *self, gsize low, gsize end, gint64 time_ns)
{
  gsize high = low;

  for (gsize stride = 1; high < end && (gint64) self->ticks[high] << self->shift < time_ns;
       stride *= 2) {
    low = high + 1;
    high = MIN (end, high + stride);
  }
  while (low < high) {
    gsize middle = low + (high - low) / 2;
    if ((gint64) self->ticks[middle] << self->shift < time_ns)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

void
ember_occurrences_count (const EmberOccurrences *occurrences, EmberLaneKind kind, guint32 id,
                         gint64 from_ns, gint64 to_ns, guint32 *counts, guint n_bins)
{
  const EmberProfile *profile = occurrences->activity->profile;

  memset (counts, 0, n_bins * sizeof *counts);
  if (kind == EMBER_LANE_MORE_THREADS || kind == EMBER_LANE_MORE_GROUPS)
    return;

  gsize first = kind == EMBER_LANE_ALL_CPUS ? 0 : lane_number (profile, kind, id);
  gsize n_lanes = kind == EMBER_LANE_ALL_CPUS ? profile->n_cpus : 1;
  for (gsize lane = first; lane < first + n_lanes; lane++) {
    gsize end = occurrences->lane_start[lane + 1];
    gsize place = find_place (occurrences, occurrences->lane_start[lane], end, from_ns);

    for (guint i = 0; i < n_bins && place < end; i++) {
      gsize next =
          find_place (occurrences, place, end, ember_bin_get_edge (from_ns, to_ns, i + 1, n_bins));
      counts[i] += (guint32) (next - place);
      place = next;
    }
  }
}
