#include "spell.h"

static EmberQuery *
query_for (EmberGrouping grouping, gboolean inverted)
{
  g_autoptr (EmberQuery) plain = ember_query_new ();
  g_autoptr (EmberQuery) grouped = ember_query_with_grouping (plain, grouping);

  return ember_query_with_inverted (grouped, inverted);
}

static void
test_children_are_linked_by_name_and_listed_by_weight (void)
{
  g_autoptr (EmberCallTree) tree =
      tree_from_text ("main;parse 5\nmain;Zip 2\nmain;emit 1\nmain 1", NULL);
  g_autoptr (GArray) children = ember_call_tree_get_children (tree, tree->nodes[0].first_child);

  assert_tree (tree, "main=1/9(emit=1/1 parse=5/5 Zip=2/2)");
  g_assert_cmpuint (children->len, ==, 3);
  g_assert_cmpstr (ember_call_tree_get_name (tree, g_array_index (children, EmberNodeId, 0)), ==,
                   "parse");
  g_assert_cmpstr (ember_call_tree_get_name (tree, g_array_index (children, EmberNodeId, 2)), ==,
                   "emit");
}

static void
test_addresses_in_one_function_are_one_node (void)
{
  g_autoptr (EmberCallTree) tree = tree_from_text ("main:3;lex:10 1\nmain:4;lex:11 2", NULL);

  assert_tree (tree, "main=0/3(lex=3/3)");
}

static void
test_a_node_is_inlined_only_if_every_call_was (void)
{
  g_autoptr (EmberCallTree) tree = tree_from_text ("main>a>b 1\nmain>c 2\nmain;c 4", NULL);

  assert_tree (tree, "main=0/7(>a=0/1(>b=1/1) c=6/6)");
}

static void
test_inverted_starts_at_the_sampled_functions (void)
{
  g_autoptr (EmberQuery) query = query_for (EMBER_GROUP_NOTHING, TRUE);
  g_autoptr (EmberCallTree) tree = tree_from_text ("main;a;copy 3\nmain;b;copy 1\nmain;a 2", query);

  assert_tree (tree, "a=2/2(main=0/2) copy=4/4(a=0/3(main=0/3) b=0/1(main=0/1))");
  assert_tree (tree->top_down, "main=0/6(a=2/5(copy=3/3) b=0/1(copy=1/1))");
}

static void
test_groups_stay_on_top_either_way_up (void)
{
  const char *text = "main;a 1 thread=cc/cc\nmain;a 2 thread=ld/one\nmain 4 thread=ld/two";
  g_autoptr (EmberQuery) by_process = query_for (EMBER_GROUP_PROCESSES, FALSE);
  g_autoptr (EmberQuery) by_thread = query_for (EMBER_GROUP_THREADS, TRUE);
  g_autoptr (EmberCallTree) processes = tree_from_text (text, by_process);
  g_autoptr (EmberCallTree) threads = tree_from_text (text, by_thread);

  assert_tree (processes, "cc=0/1(main=0/1(a=1/1)) ld=0/6(main=4/6(a=2/2))");
  assert_tree (
      threads,
      "cc=0/1(cc=0/1(a=1/1(main=0/1))) ld=0/6(one=0/2(a=2/2(main=0/2)) two=0/4(main=4/4))");
}

static void
test_processes_of_one_name_are_one_tower (void)
{
  g_autoptr (EmberProfile) profile = profile_from_text ("main 1 thread=cc/a\nmain 2 thread=c2/b");
  g_autoptr (EmberAnalyzer) analyzer = ember_analyzer_new (profile);
  g_autoptr (EmberQuery) query = query_for (EMBER_GROUP_PROCESSES, FALSE);

  profile->processes[1].name = "cc";
  g_autoptr (EmberCallTree) tree = ember_analyzer_build_tree (analyzer, query, NULL);
  assert_tree (tree, "cc=0/3(main=3/3)");
}

static void
test_a_new_range_keeps_the_nodes_and_the_denominator (void)
{
  g_autoptr (EmberProfile) profile = profile_from_text ("a 1 time=10\nb 2 time=20\nc 4 time=30");
  g_autoptr (EmberAnalyzer) analyzer = ember_analyzer_new (profile);
  g_autoptr (EmberQuery) all = ember_query_new ();
  g_autoptr (EmberQuery) range = ember_query_with_range (all, 20, 30);
  g_autoptr (EmberCallTree) whole = ember_analyzer_build_tree (analyzer, all, NULL);
  g_autoptr (EmberCallTree) part = ember_analyzer_build_tree (analyzer, range, NULL);

  assert_tree (part, "b=2/2");
  g_assert_true (part->nodes == whole->nodes);
  g_assert_cmpuint (part->n_samples, ==, 1);
  g_assert_cmpuint (part->profile_weight, ==, 7);
}

static void
test_no_samples_make_a_bare_root (void)
{
  g_autoptr (EmberQuery) query = query_for (EMBER_GROUP_THREADS, TRUE);
  g_autoptr (EmberCallTree) tree = tree_from_text ("", query);

  g_assert_cmpuint (tree->n_nodes, ==, 1);
  g_assert_cmpuint (tree->total[EMBER_ROOT_NODE], ==, 0);
}

static void
test_cancelling_spoils_no_later_query (void)
{
  g_autoptr (EmberProfile) profile = profile_from_text ("main;a 1");
  g_autoptr (EmberAnalyzer) analyzer = ember_analyzer_new (profile);
  g_autoptr (EmberQuery) query = query_for (EMBER_GROUP_NOTHING, TRUE);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();

  g_cancellable_cancel (cancellable);
  g_assert_null (ember_analyzer_build_tree (analyzer, query, cancellable));
  g_autoptr (EmberCallTree) tree = ember_analyzer_build_tree (analyzer, query, NULL);
  assert_tree (tree, "a=1/1(main=0/1)");
}

static gpointer
build_every_shape (gpointer analyzer)
{
  for (guint i = 0; i < 300; i++) {
    g_autoptr (EmberQuery) query = query_for (i % 3, i % 2 == 1);
    g_autoptr (EmberCallTree) tree = ember_analyzer_build_tree (analyzer, query, NULL);
    g_assert_cmpuint (tree->total[EMBER_ROOT_NODE], ==, 3);
  }
  return NULL;
}

static void
test_threads_can_share_an_analyzer (void)
{
  g_autoptr (EmberProfile) profile = profile_from_text ("main;a 1\nmain;b 2 thread=x/y");
  g_autoptr (EmberAnalyzer) analyzer = ember_analyzer_new (profile);
  GThread *other = g_thread_new (NULL, build_every_shape, analyzer);

  build_every_shape (analyzer);
  g_thread_join (other);
}

static void
test_queries_are_equal_by_value (void)
{
  g_autoptr (EmberQuery) all = ember_query_new ();
  g_autoptr (EmberQuery) a = ember_query_with_threads (all, (guint32[]){ 7, 2, 7 }, 3);
  g_autoptr (EmberQuery) b = ember_query_with_threads (all, (guint32[]){ 2, 7 }, 2);
  g_autoptr (EmberQuery) cpus = ember_query_with_cpus (all, (guint32[]){ 2, 7 }, 2);
  g_autoptr (EmberQuery) cleared = ember_query_with_threads (a, NULL, 0);

  g_assert_true (ember_query_equal (a, b));
  g_assert_false (ember_query_equal (a, cpus));
  g_assert_true (ember_query_equal (cleared, all));
}

/* A trunk of @depth frames of one function, on which stand @n_leaves others. The first leaf has as
 * many samples as there are leaves, and each other has one. */
static EmberCallTree *
invert_broom (guint32 depth, guint32 n_leaves)
{
  g_autoptr (GString) text = g_string_new ("trunk 0\n");

  for (guint32 i = 0; i < n_leaves; i++)
    g_string_append_printf (text, "leaf%u 1\nleaf0 1\n", i);

  g_autoptr (EmberProfile) flat = profile_from_text (text->str);
  g_autoptr (EmberProfile) profile = ember_profile_new ();
  EmberStackId trunk = EMBER_NONE;
  ember_profile_add_module (profile, &flat->modules[0]);
  ember_profile_add_process (profile, &flat->processes[0]);
  ember_profile_add_thread (profile, &flat->threads[0]);
  ember_profile_add_series (profile, 1);
  ember_profile_add_metric (profile, &flat->metrics[0]);
  for (EmberFrameId id = 0; id < flat->n_frames; id++)
    ember_profile_add_frame (profile, 0, id);
  for (guint32 i = 0; i < depth; i++)
    trunk = ember_profile_add_stack (profile, trunk, 0);
  for (gsize row = 1; row < flat->series[0].len; row++) {
    EmberFrameId leaf = flat->stacks[flat->series[0].stack[row]].frame;
    ember_series_append (&profile->series[0], 0, 0, 0,
                         ember_profile_add_stack (profile, trunk, leaf), &(guint64){ 1 });
  }
  ember_profile_freeze (profile);

  g_autoptr (EmberProfile) named = ember_profile_with_names (profile, flat->names);
  g_autoptr (EmberAnalyzer) analyzer = ember_analyzer_new (named);
  g_autoptr (EmberQuery) query = query_for (EMBER_GROUP_NOTHING, TRUE);
  return ember_analyzer_build_tree (analyzer, query, NULL);
}

static void
test_a_very_deep_stack_is_inverted_whole (void)
{
  g_autoptr (EmberCallTree) tree = invert_broom (100000, 2);
  g_autoptr (EmberFunctionCosts) costs = ember_function_costs_new (tree);

  g_assert_cmpuint (tree->n_nodes, ==, 1 + 2 * 100001);
  g_assert_cmpuint (costs->total[profile_function (tree->profile, "trunk")], ==, 4);
}

/* Whole, it would have 50 million nodes. */
static void
test_a_huge_inverted_tree_keeps_its_weight_and_its_busy_branch (void)
{
  g_autoptr (EmberCallTree) tree = invert_broom (5000, 10000);
  guint64 elided = 0;
  guint64 whole = 0;

  g_assert_cmpuint (tree->n_nodes, <, 7000000);
  for (EmberNodeId id = 0; id < tree->n_nodes; id++) {
    if (tree->nodes[id].kind == EMBER_NODE_ELIDED)
      elided += tree->total[id];
    else if (tree->nodes[id].depth == 5001)
      whole += tree->total[id];
  }
  g_assert_cmpuint (tree->total[EMBER_ROOT_NODE], ==, 20000);
  g_assert_cmpuint (whole, ==, 10001);
  g_assert_cmpuint (elided, ==, 9999);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/call-tree/children-are-linked-by-name-and-listed-by-weight",
                   test_children_are_linked_by_name_and_listed_by_weight);
  g_test_add_func ("/call-tree/addresses-in-one-function-are-one-node",
                   test_addresses_in_one_function_are_one_node);
  g_test_add_func ("/call-tree/a-node-is-inlined-only-if-every-call-was",
                   test_a_node_is_inlined_only_if_every_call_was);
  g_test_add_func ("/call-tree/inverted-starts-at-the-sampled-functions",
                   test_inverted_starts_at_the_sampled_functions);
  g_test_add_func ("/call-tree/groups-stay-on-top-either-way-up",
                   test_groups_stay_on_top_either_way_up);
  g_test_add_func ("/call-tree/processes-of-one-name-are-one-tower",
                   test_processes_of_one_name_are_one_tower);
  g_test_add_func ("/call-tree/a-new-range-keeps-the-nodes-and-the-denominator",
                   test_a_new_range_keeps_the_nodes_and_the_denominator);
  g_test_add_func ("/call-tree/no-samples-make-a-bare-root", test_no_samples_make_a_bare_root);
  g_test_add_func ("/call-tree/cancelling-spoils-no-later-query",
                   test_cancelling_spoils_no_later_query);
  g_test_add_func ("/call-tree/threads-can-share-an-analyzer", test_threads_can_share_an_analyzer);
  g_test_add_func ("/call-tree/queries-are-equal-by-value", test_queries_are_equal_by_value);
  g_test_add_func ("/call-tree/a-very-deep-stack-is-inverted-whole",
                   test_a_very_deep_stack_is_inverted_whole);
  g_test_add_func ("/call-tree/a-huge-inverted-tree-keeps-its-weight-and-its-busy-branch",
                   test_a_huge_inverted_tree_keeps_its_weight_and_its_busy_branch);
  return g_test_run ();
}
