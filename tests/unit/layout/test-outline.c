#include "analysis/functions.h"
#include "analysis/layout/node-match.h"
#include "analysis/layout/outline.h"
#include "trees.h"

#define PROGRAM "main;parse;lex;next 50\nmain;parse;lex;peek;fill 4\nmain;emit;write 40\nidle 6"

/* Each row is its name, after a dot for each level. */
static void
assert_rows (const EmberOutline *outline, const char *expected)
{
  const EmberCallTree *tree = ember_outline_get_tree (outline);
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint row = 0; row < ember_outline_get_n_rows (outline); row++) {
    EmberNodeId node = ember_outline_get_node (outline, row);

    g_assert_cmpuint (ember_outline_find_row (outline, node), ==, row);
    g_string_append_printf (text, "%s%.*s%s", row > 0 ? " " : "", (int) tree->nodes[node].depth - 1,
                            "........", ember_call_tree_get_name (tree, node));
  }
  g_assert_cmpstr (text->str, ==, expected);
}

static void
test_hot_path (void)
{
  g_autoptr (EmberCallTree) tree = tree_from_text (PROGRAM, FALSE);
  g_autoptr (EmberOutline) outline = ember_outline_new ();

  ember_outline_set_tree (outline, tree);
  assert_rows (outline, "main .parse ..lex ...next ...peek .emit idle");
  g_assert_false (ember_outline_can_expand (outline, node_at (tree, "idle")));

  ember_outline_set_expanded (outline, node_at (tree, "main;parse"), FALSE);
  g_assert_cmpuint (ember_outline_expand_hot_path (outline, node_at (tree, "main;emit")), ==,
                    node_at (tree, "main;emit;write"));
  assert_rows (outline, "main .parse .emit ..write idle");

  ember_outline_reveal (outline, node_at (tree, "main;parse;lex;peek;fill"));
  assert_rows (outline, "main .parse ..lex ...next ...peek ....fill .emit ..write idle");
}

static void
test_expansion_outlives_a_range (void)
{
  g_autoptr (EmberProfile) profile = profile_from_text (PROGRAM);
  g_autoptr (EmberAnalyzer) analyzer = ember_analyzer_new (profile);
  g_autoptr (EmberCallTree) all = tree_of_range (analyzer, 0, G_MAXINT64);
  g_autoptr (EmberCallTree) late = tree_of_range (analyzer, 2, 4);
  g_autoptr (EmberOutline) outline = ember_outline_new ();

  ember_outline_set_tree (outline, all);
  ember_outline_set_tree (outline, late);
  assert_rows (outline, "main .emit idle");
  ember_outline_set_tree (outline, all);
  assert_rows (outline, "main .parse ..lex ...next ...peek .emit idle");
}

static void
test_newer_profile (void)
{
  g_autoptr (EmberCallTree) first = tree_from_text ("boot;load 1", FALSE);
  g_autoptr (EmberCallTree) second = tree_from_text ("boot;load 1\n" PROGRAM, FALSE);
  g_autoptr (EmberCallTree) third = tree_from_text ("a;b 500\nboot;load 1\n" PROGRAM, FALSE);
  g_autoptr (EmberOutline) outline = ember_outline_new ();

  ember_outline_set_tree (outline, first);
  ember_outline_set_tree (outline, second);
  assert_rows (outline, "main .parse ..lex ...next ...peek .emit idle boot");

  ember_outline_set_expanded (outline, node_at (second, "main;parse;lex"), FALSE);
  ember_outline_set_tree (outline, third);
  assert_rows (outline, "a main .parse ..lex .emit idle boot");
}

static void
test_inverted (void)
{
  g_autoptr (EmberCallTree) tree = tree_from_text ("main;parse;lex 9\nmain;parse 1", TRUE);
  g_autoptr (EmberOutline) outline = ember_outline_new ();

  ember_outline_set_tree (outline, tree);
  assert_rows (outline, "lex parse");
  /* Not the heavier node, where it is only a caller. */
  g_autoptr (EmberFunctionCosts) costs = ember_function_costs_new (tree);
  g_assert_cmpuint (
      ember_function_costs_get_node (costs, profile_function (tree->profile, "parse")), ==,
      node_at (tree, "parse"));

  g_autoptr (EmberAnalyzer) analyzer = ember_analyzer_new (tree->profile);
  g_autoptr (EmberQuery) query = ember_query_with_grouping (tree->query, EMBER_GROUP_PROCESSES);
  g_autoptr (EmberCallTree) grouped = ember_analyzer_build_tree (analyzer, query, NULL);
  ember_outline_set_tree (outline, grouped);
  assert_rows (outline, "app .lex .parse");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/outline/hot-path", test_hot_path);
  g_test_add_func ("/outline/range", test_expansion_outlives_a_range);
  g_test_add_func ("/outline/newer-profile", test_newer_profile);
  g_test_add_func ("/outline/inverted", test_inverted);
  return g_test_run ();
}
