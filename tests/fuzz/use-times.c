/* The views that have a time axis. */
#include "analysis/layout/heat-grid.h"
#include "analysis/layout/lanes.h"
#include "analysis/layout/occurrences.h"
#include "analysis/layout/stack-layout.h"
#include "analysis/marks.h"
#include "fuzz/uses.h"

#define N_BINS 8
#define MOST_LANES 32

static gboolean
has_time_axis (const EmberProfile *profile)
{
  return profile->has_times && profile->duration_ns > 0;
}

static void
measure_lane (const EmberLane *lane, const EmberActivity *activity,
              const EmberOccurrences *occurrences)
{
  const EmberPlot *plot = ember_lane_get_plot (lane, activity);
  const EmberMarkRow *marks = ember_lane_get_marks (lane, activity);
  gint64 to_ns = activity->profile->duration_ns, waited_ns[N_BINS];
  EmberExtent extents[N_BINS];
  EmberBin bins[N_BINS];
  EmberSum sums[N_BINS];

  if (plot != NULL) {
    ember_plot_measure (plot, 0, to_ns, extents, N_BINS);
    ember_plot_format (plot, plot->extent.most);
  }
  if (marks != NULL)
    g_array_unref (ember_mark_row_lay_out (marks, &activity->profile->marks, 0, to_ns, N_BINS));
  if (!ember_lane_has_activity (lane))
    return;

  ember_activity_measure (activity, lane->kind, lane->id, 0, to_ns, bins, N_BINS);
  ember_activity_sketch (activity, lane->kind, lane->id, to_ns / 2, to_ns, bins, N_BINS);
  ember_activity_weigh (activity, lane->kind, lane->id, 0, to_ns);
  ember_query_unref (ember_lane_choose (lane, activity, activity->query, FALSE));
  if (occurrences != NULL) {
    ember_tally_measure (occurrences->samples, lane->kind, lane->id, 0, to_ns, sums, N_BINS);
    ember_occurrences_measure_waits (occurrences, lane->kind, lane->id, 0, to_ns, waited_ns,
                                     N_BINS);
  }
}

void
fuzz_use_timeline (const FuzzScene *scene)
{
  if (!has_time_axis (scene->profile))
    return;

  EmberCallTree *tree = scene->tree;
  g_autoptr (EmberActivity) activity =
      ember_activity_new (scene->profile, tree->wait_kinds, tree->query, NULL);
  g_autoptr (EmberOccurrences) occurrences =
      scene->function != EMBER_NONE ? ember_occurrences_new (activity, tree, scene->function)
                                    : NULL;
  g_autoptr (GHashTable) folds = ember_folds_new ();
  g_autoptr (GArray) folded = ember_lanes_list (activity, folds);
  guint8 lost[N_BINS] = { 0 };

  for (guint i = 0; i < folded->len; i++) {
    const EmberLane *lane = &g_array_index (folded, EmberLane, i);

    if (lane->foldable && !lane->unfolded)
      ember_folds_toggle (folds, lane);
  }

  g_autoptr (GArray) lanes = ember_lanes_list (activity, folds);
  for (guint i = 0; i < MIN (lanes->len, MOST_LANES); i++)
    measure_lane (&g_array_index (lanes, EmberLane, i), activity, occurrences);
  ember_gaps_mark (activity->gaps, EMBER_NO_CPU, 0, scene->profile->duration_ns, lost, N_BINS);
}

void
fuzz_use_stack_chart (const FuzzScene *scene)
{
  if (!has_time_axis (scene->profile))
    return;

  g_autoptr (GArray) ranks = ember_threads_rank (scene->tree);
  if (ranks->len == 0)
    return;

  g_autoptr (EmberThreadCalls) calls = ember_thread_calls_new (
      scene->tree, g_array_index (ranks, EmberThreadWeight, fuzz_pick (scene, ranks->len)).thread);
  ember_stack_layout_free (ember_stack_layout_new (calls, 0, scene->profile->duration_ns, 64));
}

void
fuzz_use_heat_map (const FuzzScene *scene)
{
  if (!has_time_axis (scene->profile))
    return;

  g_autofree guint8 *marks = g_new0 (guint8, scene->profile->names->n_functions + 1);
  if (scene->function != EMBER_NONE)
    marks[scene->function] = TRUE;

  g_autoptr (EmberHeatGrid) grid = ember_heat_grid_new (scene->tree, marks, 20, 10);
  gint64 from_ns, to_ns;
  ember_heat_grid_get_range (grid, 0, grid->shape.n_cells - 1, &from_ns, &to_ns);
}

void
fuzz_use_marks (const FuzzScene *scene)
{
  EmberMarkRequest request = { .listing = fuzz_pick (scene, EMBER_N_MARK_LISTINGS),
                               .kind = EMBER_NONE };

  request.key = fuzz_pick (scene, EMBER_N_MARK_KEYS);

  g_autoptr (GArray) entries = ember_marks_list (scene->profile, scene->tree->query, &request);
  if (entries->len == 0)
    return;

  const EmberMarkEntry *first = &g_array_index (entries, EmberMarkEntry, 0);
  for (EmberMarkKey key = 0; key < EMBER_N_MARK_KEYS; key++)
    g_free (ember_mark_entry_format (scene->profile, first, key));
  ember_query_unref (ember_mark_follow (scene->profile, first->mark, scene->tree->query));
}
