#include "spell.h"

#include "analysis/nodes.h"

EmberCallTree *
tree_from_text (const char *text, EmberQuery *query)
{
  g_autoptr (EmberProfile) profile = profile_from_text (text);
  g_autoptr (EmberAnalyzer) analyzer = ember_analyzer_new (profile);
  g_autoptr (EmberQuery) everything = ember_query_new ();

  return ember_analyzer_build_tree (analyzer, query != NULL ? query : everything, NULL);
}

static void
append_cost (GString *text, const char *name, guint64 self, guint64 total)
{
  g_string_append_printf (text, "%s=%" G_GUINT64_FORMAT "/%" G_GUINT64_FORMAT, name, self, total);
}

void
assert_tree (const EmberCallTree *tree, const char *expected)
{
  g_autoptr (GString) text = g_string_new (NULL);
  gboolean was_leaving = FALSE;

  for (EmberNodeWalk walk = { .nodes = tree->nodes, .total = tree->total };
       ember_node_walk_next (&walk); was_leaving = walk.leaving) {
    if (walk.leaving) {
      g_string_append (text, was_leaving ? ")" : "");
      continue;
    }
    g_string_append (text, was_leaving ? " " : text->len > 0 ? "(" : "");
    g_string_append (text, tree->nodes[walk.node].inlined ? ">" : "");
    append_cost (text, ember_call_tree_get_name (tree, walk.node), tree->self[walk.node],
                 tree->total[walk.node]);
  }
  g_assert_cmpstr (text->str, ==, expected);
}

void
assert_functions (const EmberCallTree *tree, GArray *rows, const char *expected)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; i < rows->len; i++) {
    const EmberCostRow *row = &g_array_index (rows, EmberCostRow, i);
    g_string_append (text, i > 0 ? " " : "");
    append_cost (text, tree->profile->names->functions[row->id].name, row->self, row->total);
  }
  g_assert_cmpstr (text->str, ==, expected);
  g_array_unref (rows);
}
