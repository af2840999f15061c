#include "analysis/layout/occurrences.h"

#include <string.h>

#include "analysis/layout/sample-slices.h"

/* By EmberStackId: whether @function is in it. */
static guint8 *
find_stacks (const EmberProfile *profile, EmberFunctionId function)
{
  g_autofree guint8 *in_frame = g_malloc0 (profile->n_frames + 1);
  guint8 *in_stack = g_malloc0 (profile->n_stacks + 1);

  for (EmberFrameId frame = 0; frame < profile->n_frames; frame++) {
    guint32 length;
    const EmberLocation *chain = ember_names_get_chain (profile->names, frame, &length);

    for (guint32 i = 0; i < length; i++)
      in_frame[frame] |= chain[i].function == function;
  }
  for (EmberStackId i = 0; i < profile->n_stacks; i++) {
    const EmberStack *stack = &profile->stacks[i];
    in_stack[i] =
        in_frame[stack->frame] || (stack->parent != EMBER_NONE && in_stack[stack->parent]);
  }
  return in_stack;
}

/* Lanes are numbered: CPUs, threads, groups. */
static gsize
lane_number (const EmberProfile *profile, EmberLaneKind kind, guint32 id)
{
  if (kind == EMBER_LANE_CPU)
    return id;
  return (gsize) profile->n_cpus + (kind == EMBER_LANE_GROUP ? profile->n_threads : 0) + id;
}

static const EmberSeries *
get_series (const EmberOccurrences *self)
{
  const EmberProfile *profile = self->activity->profile;

  return &profile->series[profile->metrics[self->metric].series];
}

/* Advances each lane's entry in @next once per sample, and stores the rows if there is room. */
static void
deal_samples (EmberOccurrences *self, const guint8 *in_stack, gsize *next)
{
  const EmberActivity *activity = self->activity;
  const EmberProfile *profile = activity->profile;
  const EmberSeries *series = get_series (self);
  const guint64 *weights = series->weights[profile->metrics[self->metric].column];
  g_autofree guint32 *cpu_index = ember_profile_index_cpus (profile);

  for (guint32 row = 0; row < MIN (series->len, G_MAXUINT32); row++) {
    EmberThreadId thread = series->thread[row];

    if (!in_stack[series->stack[row]] || weights[row] == 0 ||
        !ember_query_passes_thread (activity->query, profile, thread) ||
        !ember_query_passes_cpu (activity->query, series->cpu[row]))
      continue;

    gsize lanes[] = {
      lane_number (profile, EMBER_LANE_THREAD, thread),
      lane_number (profile, EMBER_LANE_GROUP, activity->groups->thread_group[thread]),
      cpu_index[series->cpu[row]],
    };
    for (guint i = 0; i < G_N_ELEMENTS (lanes) && lanes[i] != EMBER_NONE; i++) {
      if (self->rows != NULL)
        self->rows[next[lanes[i]]] = row;
      next[lanes[i]]++;
    }
  }
}

EmberOccurrences *
ember_occurrences_new (EmberActivity *activity, EmberMetricId metric, EmberFunctionId function)
{
  EmberOccurrences *self = g_atomic_rc_box_new0 (EmberOccurrences);
  const EmberProfile *profile = activity->profile;
  gsize n_lanes = lane_number (profile, EMBER_LANE_GROUP, activity->groups->n_groups);
  g_autofree guint8 *in_stack = find_stacks (profile, function);

  self->activity = ember_activity_ref (activity);
  self->function = function;
  self->metric = metric;
  self->period_ns = ember_series_estimate_period (get_series (self), profile->n_threads);
  self->lane_start = g_new0 (gsize, n_lanes + 1);
  deal_samples (self, in_stack, self->lane_start + 1);
  for (gsize lane = 0; lane < n_lanes; lane++)
    self->lane_start[lane + 1] += self->lane_start[lane];

  g_autofree gsize *next = g_memdup2 (self->lane_start, (n_lanes + 1) * sizeof *next);
  self->rows = g_new (guint32, self->lane_start[n_lanes] + 1);
  deal_samples (self, in_stack, next);
  return self;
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
  g_free (self->lane_start);
  g_free (self->rows);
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
  const gint64 *times_ns = get_series (self)->time_ns;
  gsize high = low;

  for (gsize stride = 1; high < end && times_ns[self->rows[high]] < time_ns; stride *= 2) {
    low = high + 1;
    high = MIN (end, high + stride);
  }
  while (low < high) {
    gsize middle = low + (high - low) / 2;
    if (times_ns[self->rows[middle]] < time_ns)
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
