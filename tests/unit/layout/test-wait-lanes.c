/* Waits in the lanes, the heat map and the stack chart. */
#include "analysis/layout/heat-grid.h"
#include "analysis/layout/occurrences.h"
#include "analysis/layout/spans.h"
#include "analysis/layout/thread-calls.h"
#include "trees.h"

enum {
  WORKER,
  WRITER
};

static const char *const story =
    "main;compute 100 time=0 thread=p/worker\n"
    "main;save 100 time=0 cpu=1 thread=p/writer\n"
    "main;commit;libc.so.6`pthread_mutex_lock 700 time=100 thread=p/worker state=blocked"
    " waker=p/writer from=main;save\n"
    "main;flush;libc.so.6`nanosleep 650 time=100 thread=p/writer state=blocked waker=interrupt\n"
    "main;save 100 time=750 cpu=1 thread=p/writer\n"
    "main;commit;libc.so.6`pthread_mutex_lock 50 time=800 thread=p/worker state=woken\n"
    "main;compute 100 time=850 thread=p/worker\n"
    "main;save;libc.so.6`fsync 150 time=850 thread=p/writer state=blocked waker=none";

static EmberCallTree *
tree_of_metric (const char *text, const char *metric, gint64 from_ns, gint64 to_ns)
{
  g_autoptr (EmberProfile) profile = profile_from_text (text);
  g_autoptr (EmberAnalyzer) analyzer = ember_analyzer_new (profile);
  g_autoptr (EmberQuery) all = ember_query_new ();
  g_autoptr (EmberQuery) part = ember_query_with_range (all, from_ns, to_ns);
  g_autoptr (EmberQuery) query =
      ember_query_with_metric (part, ember_profile_find_metric (profile, metric));

  return ember_analyzer_build_tree (analyzer, query, NULL);
}

static EmberActivity *
activity_of (const EmberCallTree *tree, const EmberActivity *earlier)
{
  return ember_activity_new (tree->profile, tree->wait_kinds, tree->query, earlier);
}

static void
test_states (void)
{
  g_autoptr (EmberCallTree) tree = tree_of_metric (story, "wait", 0, G_MAXINT64);
  g_autoptr (EmberActivity) activity = activity_of (tree, NULL);
  EmberBin bins[2];

  ember_activity_measure (activity, EMBER_LANE_THREAD, WORKER, 0, 1000, bins, 2);
  g_assert_cmpint (bins[0].time_ns[EMBER_STATE_RUNNING], ==, 100);
  g_assert_cmpint (bins[0].time_ns[EMBER_STATE_LOCK], ==, 400);
  g_assert_cmpint (bins[1].time_ns[EMBER_STATE_LOCK], ==, 300);
  g_assert_cmpint (bins[1].time_ns[EMBER_STATE_RUNNABLE], ==, 50);
  ember_activity_measure (activity, EMBER_LANE_THREAD, WRITER, 700, 900, bins, 1);
  g_assert_cmpint (bins[0].time_ns[EMBER_STATE_SLEEP], ==, 50);
  g_assert_cmpint (bins[0].time_ns[EMBER_STATE_DISK], ==, 50);
  g_assert_false (activity->states & 1U << EMBER_STATE_POLL);

  g_autoptr (EmberQuery) part = ember_query_with_range (tree->query, 300, 900);
  g_assert_cmpuint (ember_activity_weigh (activity, EMBER_LANE_GROUP, 0, 300, 900), ==,
                    ember_samples_sum (tree->profile, part).weight);
}

/* Many short waits: exact where it is asked for, and close with no time lost when sketched. */
static void
test_dense_waits (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  g_autoptr (GString) text = g_string_new ("main 1 time=20000\n");
  gint64 expected[20] = { 0 }, exact_sum = 0, rough_sum = 0;
  EmberBin exact[20], rough[20];

  for (int t = 0, length; t < 19990; t += length + g_rand_int_range (rand, 0, t / 2000 + 1)) {
    length = g_rand_int_range (rand, 1, 9);
    g_string_append_printf (text, "main %d time=%d state=preempted\n", length, t);
    for (int i = t; i < t + length; i++)
      expected[i / 1000]++;
  }

  g_autoptr (EmberCallTree) tree = tree_of_metric (text->str, "wait", 0, G_MAXINT64);
  g_autoptr (EmberActivity) activity = activity_of (tree, NULL);
  ember_activity_measure (activity, EMBER_LANE_THREAD, 0, 0, 20000, exact, 20);
  ember_activity_sketch (activity, EMBER_LANE_THREAD, 0, 0, 20000, rough, 20);
  for (guint i = 0; i < 20; i++) {
    g_assert_cmpint (exact[i].time_ns[EMBER_STATE_RUNNABLE], ==, expected[i]);
    g_assert_cmpint (ABS (rough[i].time_ns[EMBER_STATE_RUNNABLE] - expected[i]), <, 100);
    exact_sum += expected[i];
    rough_sum += rough[i].time_ns[EMBER_STATE_RUNNABLE];
  }
  g_assert_cmpint (rough_sum, ==, exact_sum);
}

static void
test_following (void)
{
  g_autoptr (EmberCallTree) tree = tree_of_metric (story, "cpu", 0, G_MAXINT64);
  g_autoptr (EmberActivity) activity = activity_of (tree, NULL);
  const EmberLane worker = { .kind = EMBER_LANE_THREAD, .id = WORKER };
  const EmberLane writer = { .kind = EMBER_LANE_THREAD, .id = WRITER };
  EmberSpan lock = ember_lane_find_span (&worker, activity, 400, 410);
  EmberSpan nap = ember_lane_step (&writer, activity, 850, TRUE, 1);
  g_autoptr (EmberQuery) to_waker = ember_span_follow (&lock, tree->profile, tree->query);
  g_autoptr (EmberQuery) to_itself = ember_span_follow (&nap, tree->profile, to_waker);

  g_assert_cmpint (ember_lane_find_span (&worker, activity, 40, 50).sort, ==, EMBER_SPAN_NONE);
  g_assert_cmpint (ember_lane_step (&worker, activity, 100, FALSE, 1).start_ns, ==, 800);
  g_assert_cmpint (ember_lane_step (&worker, activity, 100, FALSE, 51).sort, ==, EMBER_SPAN_NONE);
  g_assert_cmpint (ember_lane_step (&worker, activity, 100, TRUE, 1).sort, ==, EMBER_SPAN_NONE);
  g_assert_cmpint (to_waker->from_ns, ==, 100);
  g_assert_cmpint (to_waker->to_ns, ==, 800);
  g_assert_cmpuint (to_waker->threads.len, ==, 1);
  g_assert_cmpuint (to_waker->threads.ids[0], ==, WRITER);
  g_assert_cmpstr (tree->profile->metrics[to_waker->metric].name, ==, "wall");
  g_assert_cmpint (to_itself->to_ns, ==, 750);
  g_assert_cmpuint (to_itself->threads.ids[0], ==, WRITER);

  /* What a filter leaves valid is not built again. */
  g_autoptr (EmberActivity) next =
      ember_activity_new (tree->profile, tree->wait_kinds, to_waker, activity);
  g_assert_true (next->threads == activity->threads && next->waits == activity->waits);
  g_assert_true (next->cpus != activity->cpus);
}

static void
assert_threads (const EmberActivity *activity, const char *expected)
{
  g_autoptr (GHashTable) folds = ember_folds_new ();
  g_autoptr (GArray) lanes = ember_lanes_list (activity, folds);
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; i < lanes->len; i++) {
    const EmberLane *lane = &g_array_index (lanes, EmberLane, i);

    if (lane->kind == EMBER_LANE_THREAD)
      g_string_append_printf (text, "%s ", activity->profile->threads[lane->id].name);
    if (lane->kind == EMBER_LANE_MORE_THREADS)
      g_string_append_printf (text, "+%u ", lane->n_more);
  }
  g_assert_cmpstr (g_strchomp (text->str), ==, expected);
}

static void
test_an_idle_pool_stays_folded (void)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (int i = 0; i < 20; i++)
    g_string_append_printf (
        text, "libc.so.6`%s 100000 time=0 thread=p/pool%d state=blocked waker=p/busy\n",
        i % 2 ? "pthread_mutex_lock" : "epoll_wait", i);
  g_string_append (text, "compute 30000 time=0 thread=p/busy\n");
  for (int i = 0; i < 5; i++)
    g_string_append_printf (
        text, "libc.so.6`fsync 10000 time=%d thread=p/stalled state=blocked waker=interrupt\n",
        i * 10000);

  g_autoptr (EmberCallTree) wall = tree_of_metric (text->str, "wall", 0, G_MAXINT64);
  g_autoptr (EmberActivity) by_wall = activity_of (wall, NULL);
  g_autoptr (EmberQuery) cpu = ember_query_new ();
  g_autoptr (EmberQuery) chosen = ember_query_with_threads (cpu, (guint32[]){ 0 }, 1);
  g_autoptr (EmberActivity) by_cpu =
      ember_activity_new (wall->profile, wall->wait_kinds, chosen, by_wall);
  g_autofree char *with_chosen =
      g_strdup_printf ("busy stalled +20 %s", wall->profile->threads[0].name);

  assert_threads (by_wall, "stalled busy +20");
  assert_threads (by_cpu, with_chosen);
}

static void
test_occurrences (void)
{
  g_autoptr (EmberCallTree) tree = tree_of_metric (story, "wall", 0, 10);
  g_autoptr (EmberActivity) activity = activity_of (tree, NULL);
  g_autoptr (EmberOccurrences) save =
      ember_occurrences_new (activity, tree, profile_function (tree->profile, "save"));
  gint64 waited_ns[4];
  EmberSum ran;

  ember_occurrences_measure_waits (save, EMBER_LANE_GROUP, 0, 600, 1000, waited_ns, 4);
  g_assert_cmpmem (waited_ns, sizeof waited_ns, ((gint64[]){ 0, 0, 50, 100 }), sizeof waited_ns);
  ember_tally_measure (save->samples, EMBER_LANE_THREAD, WRITER, 0, 1000, &ran, 1);
  g_assert_cmpuint (ran.weight, ==, 200);
}

static void
test_heat_is_spread (void)
{
  g_autoptr (EmberCallTree) tree = tree_of_metric (story, "wait", 0, G_MAXINT64);
  EmberFunctionId commit = profile_function (tree->profile, "commit");
  g_autofree guint8 *marks =
      ember_id_set_to_flags (&(EmberIdSet){ &commit, 1 }, tree->profile->names->n_functions);
  g_autoptr (EmberHeatGrid) grid = ember_heat_grid_new (tree, marks, 100, 50);

  g_assert_cmpuint (grid->shape.n_cells, >=, 5);
  g_assert_cmpuint (grid->total, ==, 1550);
  for (guint cell = 0; cell < grid->shape.n_cells; cell++) {
    gint64 from_ns, to_ns;

    ember_heat_grid_get_range (grid, cell, cell, &from_ns, &to_ns);

    g_autoptr (EmberQuery) query = ember_query_with_range (tree->query, from_ns, to_ns);
    g_assert_cmpuint (grid->weights[cell], ==, ember_samples_sum (tree->profile, query).weight);
    g_assert_cmpint ((gint64) grid->marked[cell], ==,
                     MAX (MIN (to_ns, 850) - MAX (from_ns, 100), 0));
  }
}

static void
assert_times (const char *metric, gint64 from_ns, gint64 to_ns, const char *expected)
{
  g_autoptr (EmberCallTree) tree = tree_of_metric (story, metric, from_ns, to_ns);
  g_autoptr (EmberThreadCalls) calls = ember_thread_calls_new (tree, WORKER);
  g_autoptr (GString) text = g_string_new (NULL);

  for (gsize i = 0; i < calls->n_samples; i++)
    g_string_append_printf (text, "%c%d-%d ", calls->samples[i].wait == EMBER_NONE ? 'r' : 'w',
                            (int) calls->samples[i].start_ns, (int) calls->samples[i].end_ns);
  g_assert_cmpstr (g_strchomp (text->str), ==, expected);
}

static void
test_calls_have_true_waits (void)
{
  assert_times ("wall", 0, 950, "r0-100 w100-800 w800-850 r850-950");
  assert_times ("wait", 300, 820, "w300-800 w800-820");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/wait-lanes/states", test_states);
  g_test_add_func ("/wait-lanes/dense", test_dense_waits);
  g_test_add_func ("/wait-lanes/following", test_following);
  g_test_add_func ("/wait-lanes/idle-pool", test_an_idle_pool_stays_folded);
  g_test_add_func ("/wait-lanes/occurrences", test_occurrences);
  g_test_add_func ("/wait-lanes/heat", test_heat_is_spread);
  g_test_add_func ("/wait-lanes/calls", test_calls_have_true_waits);
  return g_test_run ();
}
