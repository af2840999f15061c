#include "analysis/layout/occurrences.h"
#include "analysis/layout/smooth.h"
#include "trees.h"

#define DURATION_NS 6000
#define N_CPUS 3
#define N_THREADS 8

/* What each thread does in each nanosecond. */
typedef struct {
  EmberProfile *profile;
  int state[N_THREADS][DURATION_NS]; /* an EmberThreadState, or -1 for none that is known */
  EmberCpu cpu[N_THREADS][DURATION_NS];
} Schedule;

static void
add_slice (Schedule *schedule, int from, int to, EmberThreadId thread, EmberCpu cpu,
           EmberSliceEnd end)
{
  int after = end == EMBER_SLICE_BLOCKED     ? EMBER_STATE_WAITING
              : end == EMBER_SLICE_PREEMPTED ? EMBER_STATE_RUNNABLE
                                             : -1;

  ember_slices_append (&schedule->profile->slices, from, to - from, thread, cpu, end);
  for (int t = from; t < MIN (DURATION_NS, schedule->profile->threads[thread].end_ns); t++) {
    schedule->state[thread][t] = t < to ? EMBER_STATE_RUNNING : after;
    schedule->cpu[thread][t] = cpu;
  }
}

/* A process with more threads than CPUs, one with fewer, and one whose thread ends early. */
static Schedule *
make_schedule (GRand *rand)
{
  static const EmberProcessId process_of[N_THREADS] = { 0, 0, 0, 0, 0, 1, 1, 2 };
  static const char *const names[] = { "many", "few", "brief" };
  Schedule *schedule = g_new0 (Schedule, 1);
  EmberProfile *profile = schedule->profile = ember_profile_new ();
  int cpu_free[N_CPUS] = { 0 }, thread_free[N_THREADS] = { 0 };

  memset (schedule->state, 0xff, sizeof schedule->state);
  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    ember_profile_add_process (profile, &(EmberProcess){ .name = names[i] });
  for (int i = 0; i < N_THREADS; i++)
    ember_profile_add_thread (profile,
                              &(EmberThread){ .process = process_of[i],
                                              .name = "",
                                              .end_ns = i == 7 ? 4000 : EMBER_STILL_RUNNING });
  for (int i = 0; i < N_CPUS; i++)
    ember_profile_add_cpu (profile, (EmberCpu) (5 * i));

  for (int t = 0; t < DURATION_NS - 100; t++) {
    int cpu = g_rand_int_range (rand, 0, N_CPUS);
    int thread = g_rand_int_range (rand, 0, N_THREADS);
    int end = t + g_rand_int_range (rand, 0, t % 100 == 0 ? 100 : 8);

    if (cpu_free[cpu] <= t && thread_free[thread] <= t && end < profile->threads[thread].end_ns) {
      add_slice (schedule, t, end, (EmberThreadId) thread, profile->cpus[cpu],
                 g_rand_int_range (rand, 0, EMBER_SLICE_EXITED));
      cpu_free[cpu] = thread_free[thread] = end;
    }
  }
  profile->duration_ns = DURATION_NS;
  ember_profile_freeze (profile);
  return schedule;
}

static EmberBin
naive_bin (const Schedule *schedule, const EmberActivity *activity, EmberLaneKind kind, guint32 id,
           gint64 from_ns, gint64 to_ns)
{
  const EmberProfile *profile = schedule->profile;
  EmberBin bin = { 0 };

  for (EmberThreadId thread = 0; thread < N_THREADS; thread++) {
    guint color = activity->groups->process_color[profile->threads[thread].process];
    gboolean passes = ember_query_passes_thread (activity->query, profile, thread);

    for (gint64 t = from_ns; t < MIN (to_ns, DURATION_NS); t++) {
      int state = schedule->state[thread][t];
      EmberCpu cpu = schedule->cpu[thread][t];

      if (kind == EMBER_LANE_ALL_CPUS || (kind == EMBER_LANE_CPU && cpu == profile->cpus[id]))
        bin.time_ns[color + (passes ? 0 : EMBER_N_COLORS)] += state == EMBER_STATE_RUNNING;
      if (state == EMBER_STATE_RUNNING && !ember_query_passes_cpu (activity->query, cpu))
        state = EMBER_STATE_FILTERED;
      if (state >= 0 &&
          ((kind == EMBER_LANE_THREAD && thread == id) ||
           (kind == EMBER_LANE_GROUP && activity->groups->thread_group[thread] == id)))
        bin.time_ns[state]++;
    }
  }
  return bin;
}

static void
test_against_reference (void)
{
  static const guint32 n_lanes[] = { [EMBER_LANE_ALL_CPUS] = 1,
                                     [EMBER_LANE_CPU] = N_CPUS,
                                     [EMBER_LANE_GROUP] = 3,
                                     [EMBER_LANE_THREAD] = N_THREADS };
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  g_autofree Schedule *schedule = make_schedule (rand);
  g_autoptr (EmberProfile) profile = schedule->profile;
  g_autoptr (EmberQuery) all = ember_query_new ();
  g_autoptr (EmberQuery) on_cpus = ember_query_with_cpus (all, (guint32[]){ 0, 10 }, 2);
  g_autoptr (EmberQuery) query = ember_query_with_threads (on_cpus, (guint32[]){ 1, 2, 5 }, 3);
  g_autoptr (EmberActivity) activity = ember_activity_new (profile, NULL, query, NULL);

  g_assert_cmpuint (profile->slices.len, >, 1000);
  g_assert_true (ember_activity_is_current (activity, profile, query));
  g_assert_false (ember_activity_is_current (activity, profile, on_cpus));
  for (int round = 0; round < 400; round++) {
    EmberLaneKind kind = round % G_N_ELEMENTS (n_lanes);
    guint32 id = g_rand_int (rand) % n_lanes[kind];
    gint64 from_ns = g_rand_int_range (rand, 0, DURATION_NS);
    gint64 to_ns = from_ns + g_rand_int_range (rand, 1, round % 3 == 0 ? 50 : DURATION_NS);
    guint n = g_rand_int_range (rand, 1, round % 5 == 0 ? 4 : 200);
    g_autofree EmberBin *bins = g_new (EmberBin, n);

    ember_activity_measure (activity, kind, id, from_ns, to_ns, bins, n);
    for (guint i = 0; i < n; i++) {
      EmberBin expected =
          naive_bin (schedule, activity, kind, id, from_ns + (to_ns - from_ns) * i / n,
                     from_ns + (to_ns - from_ns) * (i + 1) / n);
      guint n_channels = kind == EMBER_LANE_GROUP ? EMBER_STATE_FILTERED + 1 : EMBER_N_CHANNELS;

      for (guint channel = 0; channel < n_channels; channel++)
        g_assert_cmpint (bins[i].time_ns[channel], ==, expected.time_ns[channel]);
      if (kind == EMBER_LANE_CPU)
        g_assert_cmpint (bins[i].owner != EMBER_NONE, ==, ember_bin_get_busy (&expected, kind) > 0);
    }
  }
}

static gint64
get_busy (const EmberActivity *activity, EmberLaneKind kind, guint32 id, gint64 from_ns,
          gint64 to_ns)
{
  EmberBin bin;

  ember_activity_measure (activity, kind, id, from_ns, to_ns, &bin, 1);
  return ember_bin_get_busy (&bin, kind);
}

static void
test_samples_stand_in_for_slices (void)
{
  g_autoptr (EmberProfile) profile = profile_from_text ("f 100 time=0\n"
                                                        "f 100 time=103\n"
                                                        "f 100 time=199\n"
                                                        "f 100 time=250 thread=b/b\n"
                                                        "f 100 time=900 cpu=1\n"
                                                        "f 100 time=2000 cpu=1 thread=b/b");
  g_autoptr (EmberQuery) query = ember_query_new ();
  g_autoptr (EmberActivity) activity = ember_activity_new (profile, NULL, query, NULL);

  g_assert_true (activity->estimated);
  /* Jitter leaves no holes, and one CPU never runs two threads. */
  g_assert_cmpint (get_busy (activity, EMBER_LANE_CPU, 0, 0, 2000), ==, 350);
  g_assert_cmpint (get_busy (activity, EMBER_LANE_THREAD, 0, 0, 900), ==, 250);
  g_assert_cmpint (get_busy (activity, EMBER_LANE_CPU, 1, 0, 2000), ==, 100);
}

static void
test_the_idle_task_is_not_busy (void)
{
  g_autoptr (EmberProfile) profile = profile_from_text ("f 100 time=0\n"
                                                        "idle 100 time=50 thread=swapper/swapper\n"
                                                        "idle 100 time=150 thread=swapper/swapper");
  g_autoptr (EmberQuery) query = ember_query_new ();

  profile->threads[1].tid = 0;

  g_autoptr (EmberActivity) activity = ember_activity_new (profile, NULL, query, NULL);
  g_assert_cmpint (get_busy (activity, EMBER_LANE_CPU, 0, 0, 250), ==, 50);
}

static void
test_smoothing_keeps_time_and_edges (void)
{
  /* Flicker, quiet, a lone slice, quiet, an edge. */
  static const gint64 before[] = { 9, 0, 9, 0, 9, 0, 9, 0, 0, 0, 0, 0, 0,
                                   7, 0, 0, 0, 0, 0, 0, 0, 3, 9, 9, 9 };
  static const gint64 after[] = { 5, 5, 4, 4, 5, 5, 4, 4, 0, 0, 0, 0, 0,
                                  7, 0, 0, 0, 0, 0, 0, 0, 3, 9, 9, 9 };
  EmberBin bins[G_N_ELEMENTS (before)] = { 0 };

  for (gsize i = 0; i < G_N_ELEMENTS (bins); i++)
    bins[i].time_ns[2] = before[i];
  ember_bins_smooth (bins, G_N_ELEMENTS (bins), 4);
  for (gsize i = 0; i < G_N_ELEMENTS (bins); i++)
    g_assert_cmpint (bins[i].time_ns[2], ==, after[i]);
}

static void
test_gaps (void)
{
  g_autoptr (EmberProfile) profile = ember_profile_new ();
  guint8 of_one[5] = { 0 }, of_any[5] = { 0 };

  ember_profile_add_gap (profile, &(EmberGap){ 10, 30, 1, 7 });
  ember_profile_add_gap (profile, &(EmberGap){ 45, 45, 2, 1 });
  ember_profile_add_gap (profile, &(EmberGap){ 50, 90, 1, 100 });
  ember_profile_add_gap (profile, &(EmberGap){ 60, 70, EMBER_NO_CPU, 1000 });

  g_autoptr (EmberGaps) gaps = ember_gaps_new (profile);
  g_assert_cmpuint (ember_gaps_count_lost (gaps, 1, 0, 50), ==, 7);
  g_assert_cmpuint (ember_gaps_count_lost (gaps, 1, 29, 61), ==, 1107);
  g_assert_cmpuint (ember_gaps_count_lost (gaps, 1, 70, 80), ==, 100);
  g_assert_cmpuint (ember_gaps_count_lost (gaps, 3, 0, 100), ==, 1000);
  g_assert_cmpuint (ember_gaps_count_lost (gaps, EMBER_NO_CPU, 0, 50), ==, 8);
  ember_gaps_mark (gaps, 1, 0, 50, of_one, 5);
  g_assert_cmpmem (of_one, 5, "\0\1\1\0\0", 5);
  ember_gaps_mark (gaps, EMBER_NO_CPU, 0, 50, of_any, 5);
  g_assert_cmpmem (of_any, 5, "\0\1\1\0\1", 5);
}

static void
count_samples (const EmberOccurrences *occurrences, EmberLaneKind kind, guint32 id, gint64 from_ns,
               gint64 to_ns, guint32 *counts, guint n)
{
  g_autofree EmberSum *sums = g_new (EmberSum, n);

  ember_tally_measure (occurrences->samples, kind, id, from_ns, to_ns, sums, n);
  for (guint i = 0; i < n; i++) {
    counts[i] = (guint32) sums[i].n_samples;
    g_assert_cmpuint (sums[i].weight, ==, counts[i]);
  }
}

static void
test_occurrences (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  g_autoptr (GString) text = g_string_new ("g 1 time=0 thread=p/a\ng 1 time=0 cpu=1 thread=p/b\n");
  static const char *const stacks[] = { "main;f;f;g", "main;h>f", "main;g" };
  guint32 by_cpu[10] = { 0 }, by_thread[10] = { 0 }, by_group[10] = { 0 }, counts[10];

  for (int t = 0; t < 13000; t++) {
    int stack = g_rand_int_range (rand, 0, 3), cpu = g_rand_boolean (rand),
        b = g_rand_boolean (rand) && t / 4000 != 1; /* so that its lane lacks whole blocks */

    g_string_append_printf (text, "%s 1 time=%d cpu=%d thread=p/%c\n", stacks[stack], t, cpu,
                            'a' + b);
    by_cpu[t / 1300] += stack < 2 && cpu == 1;
    by_thread[t / 1300] += stack < 2 && b;
    by_group[t / 1300] += stack < 2;
  }

  g_autoptr (EmberProfile) profile = profile_from_text (text->str);
  g_autoptr (EmberAnalyzer) analyzer = ember_analyzer_new (profile);
  g_autoptr (EmberCallTree) tree = tree_of_range (analyzer, 0, 5); /* which must not matter */
  g_autoptr (EmberCallTree) other = tree_of_range (analyzer, 7, 90);
  g_autoptr (EmberActivity) activity = ember_activity_new (profile, NULL, tree->query, NULL);
  EmberFunctionId f = profile_function (profile, "f");
  g_autoptr (EmberOccurrences) occurrences = ember_occurrences_new (activity, tree, f);

  count_samples (occurrences, EMBER_LANE_CPU, 1, 0, 13000, counts, 10);
  g_assert_cmpmem (counts, sizeof counts, by_cpu, sizeof by_cpu);
  count_samples (occurrences, EMBER_LANE_THREAD, 1, 0, 13000, counts, 10);
  g_assert_cmpmem (counts, sizeof counts, by_thread, sizeof by_thread);
  count_samples (occurrences, EMBER_LANE_GROUP, 0, 0, 13000, counts, 10);
  g_assert_cmpmem (counts, sizeof counts, by_group, sizeof by_group);
  count_samples (occurrences, EMBER_LANE_ALL_CPUS, 0, 3900, 5200, counts, 1);
  g_assert_cmpuint (counts[0], ==, by_group[3]);
  g_assert_true (ember_occurrences_is_current (occurrences, activity, other, f));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/activity/reference", test_against_reference);
  g_test_add_func ("/activity/samples", test_samples_stand_in_for_slices);
  g_test_add_func ("/activity/idle-task", test_the_idle_task_is_not_busy);
  g_test_add_func ("/activity/smoothing", test_smoothing_keeps_time_and_edges);
  g_test_add_func ("/activity/gaps", test_gaps);
  g_test_add_func ("/activity/occurrences", test_occurrences);
  return g_test_run ();
}
