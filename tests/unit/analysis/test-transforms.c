#include "analysis/quality.h"
#include "analysis/tree-text.h"
#include "spell.h"

static EmberCallTree *
transformed (const char *text, EmberTransformKind kind, const char *function, const char *module)
{
  g_autoptr (EmberQuery) plain = ember_query_new ();
  g_autoptr (EmberQuery) query =
      ember_query_with_transform (plain, &(EmberTransform){ kind, function, module });

  return tree_from_text (text, query);
}

static void
no_transform_loses_a_whole_stack (void)
{
  g_autoptr (EmberCallTree) merged =
      transformed ("main 1\nmain;f 2\nmain;f;main 4", EMBER_TRANSFORM_MERGE, "main", NULL);
  g_autoptr (EmberCallTree) own =
      transformed ("c.so`start;c.so`wait;sleep_[k] 1\nc.so`start;main;c.so`read 2\n"
                   "[truncated];c.so`read 4",
                   EMBER_TRANSFORM_OWN_CODE, NULL, NULL);
  g_autoptr (EmberCallTree) collapsed =
      transformed ("main;f;g 1\nmain;c.so`sort;f;g 2", EMBER_TRANSFORM_COLLAPSE, NULL, "app");

  assert_tree (merged, "f=6/6 main=1/1");
  assert_tree (own, "[truncated]=4/4 main=2/2 start=1/1");
  assert_tree (collapsed, "main=1/3(sort=0/2(f=2/2))");
}

static void
a_focus_tells_of_the_cut_stacks_that_it_leaves_out (void)
{
  g_autoptr (EmberCallTree) tree = transformed (
      "main;f;g 1\n[truncated];h;f 2\n[truncated];g 4\nmain 8", EMBER_TRANSFORM_FOCUS, "f", "app");
  g_autoptr (EmberQuality) quality = ember_quality_new (tree);

  assert_tree (tree, "[truncated]=0/2(f=2/2) f=0/1(g=1/1)");
  g_assert_cmpuint (quality->n_flaws, ==, 2);
  g_assert_cmpuint (quality->flaws[0].weight, ==, 2);
  g_assert_cmpint (quality->flaws[1].kind, ==, EMBER_FLAW_OUT_OF_FOCUS);
  g_assert_cmpuint (quality->flaws[1].weight, ==, 4);
}

static void
own_code_leaves_out_system_headers (void)
{
  g_autoptr (EmberProfile) profile = profile_from_text ("main:1;c++`sort:2;less:3 1");
  g_autoptr (EmberAnalyzer) analyzer = ember_analyzer_new (profile);
  g_autoptr (EmberQuery) plain = ember_query_new ();
  g_autoptr (EmberQuery) query =
      ember_query_with_transform (plain, &(EmberTransform){ .kind = EMBER_TRANSFORM_OWN_CODE });

  profile->names->functions[profile_function (profile, "sort")].file =
      ember_names_add_file (profile->names, "/usr/include/c++/12/bits/stl_algo.h");
  g_autoptr (EmberCallTree) tree = ember_analyzer_build_tree (analyzer, query, NULL);
  assert_tree (tree, "main=0/1(less=1/1)");
}

static void
a_very_deep_recursion_folds (void)
{
  g_autoptr (GString) text = g_string_new ("main");

  for (int i = 0; i < 50000; i++)
    g_string_append (text, ";even;odd");
  g_autoptr (EmberCallTree) tree = transformed (g_string_append (text, ";leaf 1")->str,
                                                EMBER_TRANSFORM_FOLD_RECURSION, NULL, NULL);
  assert_tree (tree, "main=0/1(even=0/1(odd=0/1(leaf=1/1)))");
}

static void
each_transform_can_be_taken_back (void)
{
  const EmberTransform steps[] = { { EMBER_TRANSFORM_FOCUS, "f", "app" },
                                   { EMBER_TRANSFORM_MERGE, "g", "app" },
                                   { EMBER_TRANSFORM_OWN_CODE, NULL, NULL } };
  g_autoptr (EmberQuery) plain = ember_query_new ();
  g_autoptr (EmberQuery) all = ember_query_with_transforms (plain, steps, 3);
  g_autoptr (EmberQuery) again = ember_query_with_transform (all, &steps[2]);
  g_autoptr (EmberQuery) fewer = ember_query_without_transform (all, 1);
  g_autofree char *label = ember_transform_get_label (&fewer->transforms[0]);

  g_assert_true (ember_query_equal (again, all));
  g_assert_false (ember_query_equal (fewer, all));
  g_assert_cmpint (ember_query_find_transform (fewer, &steps[1]), ==, -1);
  g_assert_cmpint (ember_query_find_transform (fewer, &steps[2]), ==, 1);
  g_assert_cmpstr (label, ==, "Focus: f");
}

static void
a_stack_reads_the_same_either_way_up (void)
{
  g_autoptr (EmberQuery) plain = ember_query_new ();
  g_autoptr (EmberQuery) grouped = ember_query_with_grouping (plain, EMBER_GROUP_PROCESSES);

  for (gboolean inverted = FALSE; inverted <= TRUE; inverted++) {
    g_autoptr (EmberQuery) query = ember_query_with_inverted (grouped, inverted);
    g_autoptr (EmberCallTree) tree = tree_from_text ("main>f;c.so`re\033ad 1 thread=p/t", query);
    g_autofree char *text =
        ember_call_tree_spell_stack (tree, ember_call_tree_get_sample_node (tree, 0, 0));

    g_assert_cmpstr (text, ==, "re\\x1bad (c.so)\nf (app, inlined)\nmain (app)\np\n");
  }
}

static void
a_subtree_reads_heaviest_first (void)
{
  g_autoptr (EmberCallTree) tree = tree_from_text ("main;a 1\nmain;b;c 3\nother 4", NULL);
  g_autofree char *text = ember_call_tree_spell_subtree (tree, tree->nodes[0].first_child);

  g_assert_cmpstr (text, ==,
                   "    Total      Share       Self  Function\n"
                   "     4 ns      50.0%          -  main (app)\n"
                   "     3 ns      37.5%          -    b (app)\n"
                   "     3 ns      37.5%       3 ns      c (app)\n"
                   "     1 ns      12.5%       1 ns    a (app)\n");
}

static void
a_huge_subtree_says_what_is_left_out (void)
{
  g_autoptr (GString) stack = g_string_new ("main");

  for (int i = 0; i < 5008; i++)
    g_string_append (stack, ";f");
  g_autoptr (EmberCallTree) tree = tree_from_text (g_string_append (stack, " 1")->str, NULL);
  g_autofree char *text = ember_call_tree_spell_subtree (tree, EMBER_ROOT_NODE);
  g_assert_true (g_str_has_suffix (text, " [4999] f (app)\n… and 10 lighter rows.\n"));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/transforms/no-transform-loses-a-whole-stack",
                   no_transform_loses_a_whole_stack);
  g_test_add_func ("/transforms/a-focus-tells-of-the-cut-stacks-that-it-leaves-out",
                   a_focus_tells_of_the_cut_stacks_that_it_leaves_out);
  g_test_add_func ("/transforms/own-code-leaves-out-system-headers",
                   own_code_leaves_out_system_headers);
  g_test_add_func ("/transforms/a-very-deep-recursion-folds", a_very_deep_recursion_folds);
  g_test_add_func ("/transforms/each-transform-can-be-taken-back",
                   each_transform_can_be_taken_back);
  g_test_add_func ("/transforms/a-stack-reads-the-same-either-way-up",
                   a_stack_reads_the_same_either_way_up);
  g_test_add_func ("/transforms/a-subtree-reads-heaviest-first", a_subtree_reads_heaviest_first);
  g_test_add_func ("/transforms/a-huge-subtree-says-what-is-left-out",
                   a_huge_subtree_says_what_is_left_out);
  return g_test_run ();
}
