#include <math.h>

#include "analysis/layout/lanes.h"

#define MS G_GINT64_CONSTANT (1000000)

static void
assert_value (const EmberPlot *plot, gint64 time_ns, double expected)
{
  EmberExtent extent;

  ember_plot_measure (plot, time_ns, time_ns + 1, &extent, 1);
  if (isnan (expected))
    g_assert_true (isnan (extent.most));
  else
    g_assert_cmpfloat_with_epsilon (extent.most, expected, fabs (expected) * 1e-9 + 1e-9);
}

static void
test_extents (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  EmberPlot *plot = ember_plot_new (&(EmberPlot){ 0 });
  static double values[20000];
  double value = NAN;

  for (guint t = 0; t < G_N_ELEMENTS (values); t++) {
    if (t > 50 && g_rand_int_range (rand, 0, 3) == 0) {
      value = t / 500 % 4 == 3 ? NAN : g_rand_double_range (rand, -5, 100);
      ember_plot_add_point (plot, t, value);
    }
    values[t] = value;
  }
  ember_plot_index (plot);

  for (int round = 0; round < 200; round++) {
    gint64 from_ns = g_rand_int_range (rand, 0, 19000);
    gint64 to_ns = g_rand_int_range (rand, (int) from_ns + 50, 20000);
    guint n = (guint) g_rand_int_range (rand, 1, round % 2 ? 3 : 50);
    EmberExtent extents[50];

    ember_plot_measure (plot, from_ns, to_ns, extents, n);
    for (guint i = 0; i < n; i++) {
      EmberExtent naive = { NAN, NAN };

      for (gint64 t = ember_bin_get_edge (from_ns, to_ns, i, n);
           t < ember_bin_get_edge (from_ns, to_ns, i + 1, n); t++)
        naive = (EmberExtent){ fmin (naive.least, values[t]), fmax (naive.most, values[t]) };
      g_assert_true (isnan (naive.most)
                         ? isnan (extents[i].most)
                         : naive.least == extents[i].least && naive.most == extents[i].most);
    }
  }
  ember_plot_free (plot);
}

static EmberThreadId
add_process (EmberProfile *profile, const char *name, gint64 start_ns, gint64 end_ns)
{
  EmberProcessId process =
      ember_profile_add_process (profile, &(EmberProcess){ 1, name, NULL, start_ns, end_ns });

  return ember_profile_add_thread (profile, &(EmberThread){ 1, process, name, start_ns, end_ns });
}

static void
add_track (EmberProfile *profile, EmberTrack track, gint64 time_ns, double value)
{
  ember_points_append (&profile->points, ember_profile_add_track (profile, &track), time_ns, value);
}

static void
assert_titles (const EmberActivity *activity, GHashTable *folds, const char *expected)
{
  g_autoptr (GArray) lanes = ember_lanes_list (activity, folds);
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; i < lanes->len; i++) {
    const EmberLane *lane = &g_array_index (lanes, EmberLane, i);

    if (ember_lane_get_plot (lane, activity) != NULL)
      g_string_append_printf (text, "%s; ", ember_lane_get_plot (lane, activity)->short_title);
    else if (lane->part == EMBER_PART_PLOTS)
      g_string_append_printf (text, "+%u; ", lane->n_more);
    if (lane->kind == EMBER_LANE_MORE_PLOTS)
      ember_folds_toggle (folds, lane);
  }
  g_assert_cmpstr (g_strchomp (text->str), ==, expected);
}

static void
test_a_build_on_a_large_machine (void)
{
  g_autoptr (EmberProfile) profile = ember_profile_new ();
  g_autoptr (EmberQuery) query = ember_query_new ();
  g_autoptr (GHashTable) folds = ember_folds_new ();

  for (EmberCpu cpu = 0; cpu < 64; cpu++) {
    ember_profile_add_cpu (profile, cpu);
    add_track (profile, (EmberTrack){ EMBER_TRACK_CPU_USE, NULL, cpu, EMBER_NONE, 0, 0 }, 0, 50);
  }
  /* Each lives until the third after it starts. */
  for (gint64 i = 0; i < 300; i++) {
    EmberThreadId thread = add_process (profile, "cc", 10 * i, 10 * i + 30);

    ember_slices_append (&profile->slices, 10 * i, 10, thread, 0, EMBER_SLICE_EXITED);
    add_track (profile, (EmberTrack){ EMBER_TRACK_RESIDENT, NULL, EMBER_NO_CPU, thread, 0, 0 },
               10 * i, 1000);
  }
  add_track (profile, (EmberTrack){ EMBER_TRACK_DISK_READ, "a", EMBER_NO_CPU, EMBER_NONE, 0, 0 }, 0,
             0);
  add_track (profile, (EmberTrack){ EMBER_TRACK_DISK_READ, "b", EMBER_NO_CPU, EMBER_NONE, 0, 0 }, 0,
             5);
  add_track (profile, (EmberTrack){ EMBER_TRACK_PROGRAM, "fps", EMBER_NO_CPU, 0, 0, 0 }, 0, 60);
  profile->duration_ns = 4000;
  ember_profile_freeze (profile);

  g_autoptr (EmberActivity) activity = ember_activity_new (profile, NULL, query, NULL);
  const EmberPlot *sum = activity->tracks->pdata[activity->tracks->len - 1];
  assert_titles (activity, folds, "Memory, summed; fps; +365;");
  assert_titles (activity, folds, "Memory, summed; fps; +365; +300; +1; Disk reads: b; +64;");
  assert_value (sum, 5, 1000);
  assert_value (sum, 1500, 3000);
  assert_value (sum, 3020, NAN);
  g_assert_cmpfloat (sum->extent.most, ==, 3000);
}

/* For a second, a sample each millisecond of "fast"; in its first half, also of "slow". */
static EmberProfile *
count_events (const char *first, const char *second)
{
  EmberProfile *profile = ember_profile_new ();
  EmberSeriesId series = ember_profile_add_series (profile, 2);
  EmberStackId stack = ember_profile_add_cut (profile, EMBER_CUT_DEPTH);
  EmberThreadId slow = add_process (profile, "slow", 0, EMBER_STILL_RUNNING);
  EmberThreadId fast = add_process (profile, "fast", 0, EMBER_STILL_RUNNING);

  ember_profile_add_metric (profile, &(EmberMetric){ first, EMBER_UNIT_COUNT, series, 0, FALSE });
  ember_profile_add_metric (profile, &(EmberMetric){ second, EMBER_UNIT_COUNT, series, 1, FALSE });
  for (gint64 ms = 0; ms < 1000; ms++) {
    ember_series_append (&profile->series[series], ms * MS, fast, EMBER_NO_CPU, stack,
                         (guint64[]){ 100, 300 });
    if (ms < 500)
      ember_series_append (&profile->series[series], ms * MS, slow, EMBER_NO_CPU, stack,
                           (guint64[]){ 100, 100 });
  }
  profile->duration_ns = 1000 * MS;
  ember_profile_freeze (profile);
  return profile;
}

static void
test_ratios_and_rates_follow_the_filter (void)
{
  g_autoptr (EmberProfile) profile = count_events ("cycles", "instructions");
  g_autoptr (EmberQuery) whole = ember_query_new ();
  g_autoptr (EmberQuery) all = ember_query_with_range (whole, 0, 5); /* which must not matter */
  g_autoptr (EmberQuery) slow = ember_query_with_threads (all, (guint32[]){ 0 }, 1);
  g_autoptr (GPtrArray) of_all = ember_plots_of_events (profile, all);
  g_autoptr (GPtrArray) of_slow = ember_plots_of_events (profile, slow);

  g_assert_cmpuint (of_all->len, ==, 3);
  assert_value (of_all->pdata[0], 100 * MS, 2);
  assert_value (of_all->pdata[0], 900 * MS, 3);
  assert_value (of_slow->pdata[0], 100 * MS, 1);
  assert_value (of_slow->pdata[0], 900 * MS, NAN);
  assert_value (of_all->pdata[2], 100 * MS, 400000);
  assert_value (of_slow->pdata[2], 900 * MS, 0);
  g_assert_cmpstr (ember_plot_format (of_all->pdata[2], 400000).text, ==, "400 k/s");
}

static void
test_faults_are_not_time (void)
{
  g_autoptr (EmberProfile) profile = count_events ("page-faults", "major-faults");
  g_autoptr (EmberQuery) query = ember_query_new ();
  g_autoptr (EmberActivity) activity = ember_activity_new (profile, NULL, query, NULL);

  g_assert_cmpuint (activity->states, ==, 0);
  g_assert_cmpstr (profile->processes[activity->groups->groups[0].process].name, ==, "fast");
  g_assert_cmpuint (ember_activity_weigh (activity, EMBER_LANE_GROUP, 1, 123 * MS, 999 * MS), ==,
                    37700);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/plots/extents", test_extents);
  g_test_add_func ("/plots/build", test_a_build_on_a_large_machine);
  g_test_add_func ("/plots/ratios-and-rates", test_ratios_and_rates_follow_the_filter);
  g_test_add_func ("/plots/faults", test_faults_are_not_time);
  return g_test_run ();
}
