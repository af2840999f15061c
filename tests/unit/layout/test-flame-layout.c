#include "analysis/layout/flame-layout.h"
#include "analysis/layout/node-match.h"
#include "trees.h"

#define PROGRAM "main;parse;lex 30\nmain;parse 20\nmain;emit;write 40\nmain 10"

static void
assert_box (const EmberFlameLayout *layout, const EmberCallTree *tree, const char *path, double x,
            double width)
{
  const EmberFlameBox *box = ember_flame_layout_find (layout, tree, node_at (tree, path));

  g_assert_nonnull (box);
  g_assert_cmpfloat_with_epsilon (box->x, x, 1e-6);
  g_assert_cmpfloat_with_epsilon (box->width, width, 1e-6);
}

static void
test_zoom (void)
{
  g_autoptr (EmberCallTree) tree = tree_from_text (PROGRAM, FALSE);
  g_autoptr (EmberFlameLayout) layout =
      ember_flame_layout_new (tree, node_at (tree, "main;parse"), 1000, 1);

  assert_box (layout, tree, "main", 0, 1000);
  assert_box (layout, tree, "main;parse", 0, 1000);
  assert_box (layout, tree, "main;parse;lex", 0, 600);
  g_assert_null (ember_flame_layout_find (layout, tree, node_at (tree, "main;emit")));
  g_assert_null (ember_flame_layout_pick (layout, 3, 600));
  g_assert_null (ember_flame_layout_pick (layout, 4, 0));
}

static void
test_zoom_without_weight_gives_way (void)
{
  g_autoptr (EmberProfile) profile = profile_from_text (PROGRAM);
  g_autoptr (EmberAnalyzer) analyzer = ember_analyzer_new (profile);
  g_autoptr (EmberCallTree) early = tree_of_range (analyzer, 0, 2);
  g_autoptr (EmberCallTree) none = tree_of_range (analyzer, 50, 60);
  EmberNodeId write = node_at (early, "main;emit;write");
  g_autoptr (EmberFlameLayout) layout = ember_flame_layout_new (early, write, 100, 1);
  g_autoptr (EmberFlameLayout) empty = ember_flame_layout_new (none, write, 100, 1);

  g_assert_cmpuint (layout->zoom, ==, node_at (early, "main"));
  g_assert_cmpuint (empty->n_rows, ==, 0);
  g_assert_cmpuint (ember_flame_layout_find_widest (empty, none, 0), ==, EMBER_NONE);
}

static void
test_narrow_siblings_share_a_box (void)
{
  g_autoptr (EmberCallTree) tree = tree_from_text ("a 1\nb 1\nc 1\nd 96\ne 1", FALSE);
  g_autoptr (EmberFlameLayout) layout = ember_flame_layout_new (tree, EMBER_ROOT_NODE, 100, 2);
  const EmberFlameBox *run = ember_flame_layout_pick (layout, 1, 1);

  g_assert_cmpuint (run->node, ==, EMBER_NONE);
  g_assert_cmpuint (run->weight, ==, 3);
  assert_box (layout, tree, "d", 3, 96);
  g_assert_null (ember_flame_layout_pick (layout, 1, 99.5));
}

static void
test_steps (void)
{
  static const struct {
    const char *from;
    EmberFlameStep step;
    const char *to;
  } steps[] = {
    { "main", EMBER_FLAME_CHILD, "main;parse" },
    { "main;parse", EMBER_FLAME_LEFT, "main;emit" },
    { "main;parse", EMBER_FLAME_RIGHT, "main;parse" },
    { "main;emit;write", EMBER_FLAME_RIGHT, "main;parse;lex" },
    { "main;emit;write", EMBER_FLAME_CHILD, "main;emit;write" },
    { "main;emit", EMBER_FLAME_PARENT, "main" },
    { "", EMBER_FLAME_PARENT, "" },
  };
  g_autoptr (EmberCallTree) tree = tree_from_text (PROGRAM, FALSE);
  g_autoptr (EmberFlameLayout) layout = ember_flame_layout_new (tree, EMBER_ROOT_NODE, 100, 1);

  for (gsize i = 0; i < G_N_ELEMENTS (steps); i++)
    g_assert_cmpuint (
        ember_flame_layout_step (layout, tree, node_at (tree, steps[i].from), steps[i].step), ==,
        node_at (tree, steps[i].to));
}

/* The weight of all that lies left of @node. */
static guint64
naive_offset (const EmberCallTree *tree, EmberNodeId node)
{
  guint64 offset = 0;

  for (; node != EMBER_ROOT_NODE; node = tree->nodes[node].parent)
    for (EmberNodeId elder = tree->nodes[tree->nodes[node].parent].first_child; elder != node;
         elder = tree->nodes[elder].next_sibling)
      offset += tree->total[elder];
  return offset;
}

static void
test_against_reference (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  g_autoptr (GString) text = g_string_new (NULL);

  for (int sample = 0; sample < 2000; sample++) {
    for (int depth = g_rand_int_range (rand, 0, 9); depth > 0; depth--)
      g_string_append_printf (text, "f%d;", g_rand_int_range (rand, 0, depth + 1));
    g_string_append_printf (text, "leaf %d\n", g_rand_int_range (rand, 1, 50));
  }

  for (gboolean inverted = FALSE; inverted <= TRUE; inverted++) {
    g_autoptr (EmberCallTree) tree = tree_from_text (text->str, inverted);
    g_autoptr (EmberFlameLayout) layout = ember_flame_layout_new (tree, EMBER_ROOT_NODE, 777, 1);
    double scale = 777 / (double) tree->total[EMBER_ROOT_NODE];

    for (EmberNodeId node = 0; node < tree->n_nodes; node++) {
      const EmberFlameBox *box = ember_flame_layout_find (layout, tree, node);
      double width = (double) tree->total[node] * scale;

      g_assert_cmpint (box != NULL, ==, width >= 1);
      if (box == NULL)
        continue;
      g_assert_cmpfloat_with_epsilon (box->width, width, 1e-6);
      g_assert_cmpfloat_with_epsilon (box->x, (double) naive_offset (tree, node) * scale, 1e-6);
      g_assert_true (box ==
                     ember_flame_layout_pick (layout, tree->nodes[node].depth, box->x + width / 2));
    }
  }
}

static void
test_nodes_are_found_in_a_later_profile (void)
{
  g_autoptr (EmberCallTree) before = tree_from_text (PROGRAM, FALSE);
  g_autoptr (EmberCallTree) after =
      tree_from_text ("init 1\nmain;libc.so.6`emit 1\nmain;parse;lex 1", FALSE);
  EmberNodeId write = node_at (before, "main;emit;write");

  g_assert_cmpuint (ember_node_match_exactly (before, node_at (before, "main;parse;lex"), after),
                    ==, node_at (after, "main;parse;lex"));
  /* The emit of another module is another function. */
  g_assert_cmpuint (ember_node_match (before, write, after), ==, node_at (after, "main"));
  g_assert_cmpuint (ember_node_match_exactly (before, write, after), ==, EMBER_NONE);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/flame-layout/zoom", test_zoom);
  g_test_add_func ("/flame-layout/zoom-without-weight", test_zoom_without_weight_gives_way);
  g_test_add_func ("/flame-layout/narrow-siblings", test_narrow_siblings_share_a_box);
  g_test_add_func ("/flame-layout/steps", test_steps);
  g_test_add_func ("/flame-layout/reference", test_against_reference);
  g_test_add_func ("/flame-layout/later-profile", test_nodes_are_found_in_a_later_profile);
  return g_test_run ();
}
