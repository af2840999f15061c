#include "analysis/layout/lanes.h"

typedef struct {
  const char *name;
  int busy_ns[6]; /* of each thread, up to the first 0 */
} Process;

static EmberActivity *
make_activity (const Process *processes, guint n_cpus, const EmberActivity *earlier)
{
  g_autoptr (EmberProfile) profile = ember_profile_new ();
  g_autoptr (EmberQuery) query = ember_query_new ();

  for (guint cpu = 0; cpu < n_cpus; cpu++)
    ember_profile_add_cpu (profile, (EmberCpu) (2 * cpu));
  for (; processes->name != NULL; processes++) {
    EmberProcessId id =
        ember_profile_add_process (profile, &(EmberProcess){ .name = processes->name });

    for (const int *busy_ns = processes->busy_ns; *busy_ns != 0; busy_ns++) {
      EmberThreadId thread =
          ember_profile_add_thread (profile, &(EmberThread){ .process = id, .name = "" });

      ember_slices_append (&profile->slices, profile->duration_ns, *busy_ns, thread, 0,
                           EMBER_SLICE_EXITED);
      profile->duration_ns += *busy_ns;
    }
  }
  ember_profile_freeze (profile);
  return ember_activity_new (profile, NULL, query, earlier);
}

static GArray *
assert_lanes (const EmberActivity *activity, GHashTable *folds, const char *expected)
{
  GArray *lanes = ember_lanes_list (activity, folds);
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; i < lanes->len; i++) {
    const EmberLane *lane = &g_array_index (lanes, EmberLane, i);

    if (lane->kind == EMBER_LANE_GROUP)
      g_string_append (
          text, activity->profile->processes[activity->groups->groups[lane->id].process].name);
    else if (lane->kind == EMBER_LANE_ALL_CPUS)
      g_string_append (text, "cpus");
    else if (ember_lane_has_activity (lane))
      g_string_append_printf (text, "%c%u", lane->kind == EMBER_LANE_CPU ? 'c' : 't', lane->id);
    else
      g_string_append_printf (text, "+%u", lane->n_more);
    g_string_append_c (text, ' ');
  }
  g_assert_cmpstr (g_strchomp (text->str), ==, expected);
  return lanes;
}

static const Process build[] = {
  { "sh", { 1 } },    { "server", { 2, 9000, 1, 4000 } },
  { "cc", { 5000 } }, { "cc", { 6000 } },
  { "cc", { 5000 } }, { "cc", { 5000 } },
  { "ld", { 700 } },  { "make", { 2 } },
  { NULL, { 0 } },
};

static void
test_order_and_folds (void)
{
  g_autoptr (EmberActivity) activity = make_activity (build, 2, NULL);
  g_autoptr (GHashTable) folds = ember_folds_new ();
  g_autoptr (GArray) lanes = assert_lanes (activity, folds, "c0 c1 cc server t2 t4 +2 ld +2");

  ember_folds_toggle (folds, &g_array_index (lanes, EmberLane, 2));
  ember_folds_toggle (folds, &g_array_index (lanes, EmberLane, 6));
  ember_folds_toggle (folds, &g_array_index (lanes, EmberLane, 8));
  g_array_unref (
      assert_lanes (activity, folds, "c0 c1 cc t6 t5 t7 t8 server t2 t4 +2 t1 t3 ld +2 make sh"));
}

static void
test_many_cpus_fold (void)
{
  g_autoptr (EmberActivity) activity =
      make_activity ((Process[]){ { "a", { 1 } }, { 0 } }, 64, NULL);
  g_autoptr (GHashTable) folds = ember_folds_new ();

  g_array_unref (assert_lanes (activity, folds, "cpus a"));
}

static void
test_colors_and_folds_outlive_a_new_order (void)
{
  g_autoptr (EmberActivity) first =
      make_activity ((Process[]){ { "a", { 9, 9 } }, { "b", { 5 } }, { 0 } }, 1, NULL);
  g_autoptr (EmberActivity) second = make_activity (
      (Process[]){ { "a", { 9, 9 } }, { "b", { 50 } }, { "c", { 90 } }, { 0 } }, 1, first);
  g_autoptr (GHashTable) folds = ember_folds_new ();
  g_autoptr (GArray) lanes = assert_lanes (first, folds, "c0 a t0 t1 b");

  ember_folds_toggle (folds, &g_array_index (lanes, EmberLane, 1));
  g_array_unref (assert_lanes (second, folds, "c0 c b a"));
  g_assert_cmpmem (second->groups->process_color, 3, "\0\1\2", 3);
}

static void
append_ids (GString *text, char sort, const EmberIdSet *set)
{
  for (guint32 i = 0; i < set->len; i++)
    g_string_append_printf (text, "%c%u ", sort, set->ids[i]);
}

static void
test_choosing (void)
{
  enum {
    CPU_0,
    CPU_2,
    CC,
    SERVER,
    THREAD_2,
    THREAD_4,
    MORE,
    LD
  };
  static const struct {
    guint lane;
    gboolean add;
    const char *filters;
  } clicks[] = {
    { CPU_2, FALSE, "c2" },
    { CPU_0, TRUE, "c0 c2" },
    { CPU_2, TRUE, "c0" },
    { LD, TRUE, "c0 p6" },
    { CC, FALSE, "p2 p3 p4 p5" },
    { CC, FALSE, "" },
    { THREAD_2, FALSE, "t2" },
    { LD, TRUE, "t2 t9" }, /* as a process, it would leave nothing of thread 2 */
    { SERVER, TRUE, "p1 p6" },
    { THREAD_4, TRUE, "t1 t2 t3 t9" },
    { LD, FALSE, "p6" },
    { LD, TRUE, "" },
  };
  g_autoptr (EmberActivity) activity = make_activity (build, 2, NULL);
  g_autoptr (GHashTable) folds = ember_folds_new ();
  g_autoptr (GArray) lanes = ember_lanes_list (activity, folds);
  g_autoptr (EmberQuery) query = ember_query_with_range (activity->query, 5, 50);

  for (gsize i = 0; i < G_N_ELEMENTS (clicks); i++) {
    g_autoptr (EmberQuery) before = query;
    g_autoptr (GString) text = g_string_new (NULL);

    query = ember_lane_choose (&g_array_index (lanes, EmberLane, clicks[i].lane), activity, before,
                               clicks[i].add);
    append_ids (text, 'c', &query->cpus);
    append_ids (text, 'p', &query->processes);
    append_ids (text, 't', &query->threads);
    g_assert_cmpstr (g_strchomp (text->str), ==, clicks[i].filters);
    g_assert_cmpint (query->to_ns, ==, 50);
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/lanes/order-and-folds", test_order_and_folds);
  g_test_add_func ("/lanes/many-cpus", test_many_cpus_fold);
  g_test_add_func ("/lanes/new-order", test_colors_and_folds_outlive_a_new_order);
  g_test_add_func ("/lanes/choosing", test_choosing);
  return g_test_run ();
}
