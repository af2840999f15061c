#include "analysis/tree-text.h"

#include <glib/gi18n.h>

#include "analysis/format.h"
#include "analysis/rows.h"
#include "analysis/text.h"

#define MAX_LINES 5000
#define MAX_INDENT 200 /* levels: or the text would grow with depth squared */
#define FIGURE_WIDTH 9

static void
append_name (GString *text, const EmberCallTree *tree, EmberNodeId id)
{
  const EmberNode *node = &tree->nodes[id];
  const char *name = ember_call_tree_get_name (tree, id);
  const char *module = node->kind == EMBER_NODE_FUNCTION
                           ? tree->profile->names->functions[node->subject].module_name
                           : NULL;
  g_autofree char *line =
      module == NULL || g_str_equal (module, name)
          ? g_strdup (name)
          : g_strdup_printf (node->inlined ? _ ("%s (%s, inlined)") : "%s (%s)", name, module);

  ember_text_append_printable (text, line);
  g_string_append_c (text, '\n');
}

char *
ember_call_tree_spell_stack (const EmberCallTree *tree, EmberNodeId node)
{
  g_autoptr (GArray) path = g_array_new (FALSE, FALSE, sizeof (EmberNodeId));
  GString *text = g_string_new (NULL);
  guint n_calls = 0;

  for (; node != EMBER_ROOT_NODE; node = tree->nodes[node].parent) {
    g_array_append_val (path, node);
    n_calls +=
        tree->nodes[node].kind != EMBER_NODE_THREAD && tree->nodes[node].kind != EMBER_NODE_PROCESS;
  }
  for (guint i = 0; i < path->len; i++) {
    guint place = tree->query->inverted && i < n_calls ? n_calls - 1 - i : i;
    append_name (text, tree, g_array_index (path, EmberNodeId, place));
  }
  return g_string_free (text, FALSE);
}

static int
compare_totals (gconstpointer a, gconstpointer b, gpointer data)
{
  const guint64 *total = data;

  return EMBER_COMPARE (total[*(const EmberNodeId *) b], total[*(const EmberNodeId *) a]);
}

/* By node. A parent weighs no less than its child and comes before it, and the sort is stable, so
 * the chosen nodes hang together. */
static guint8 *
choose_nodes (const EmberCallTree *tree, EmberNodeId top, guint *n_left_out)
{
  g_autoptr (GArray) below = g_array_new (FALSE, FALSE, sizeof (EmberNodeId));
  guint8 *chosen = g_new0 (guint8, tree->n_nodes);

  for (EmberNodeId id = top; id < tree->n_nodes; id++) {
    chosen[id] = id == top || (tree->total[id] > 0 && chosen[tree->nodes[id].parent]);
    if (chosen[id])
      g_array_append_val (below, id);
  }
  g_array_sort_with_data (below, compare_totals, tree->total);
  for (guint i = MAX_LINES; i < below->len; i++)
    chosen[g_array_index (below, EmberNodeId, i)] = FALSE;
  *n_left_out = below->len - MIN (below->len, MAX_LINES);
  return chosen;
}

static void
append_column (GString *text, const char *cell)
{
  int padding = FIGURE_WIDTH - (int) g_utf8_strlen (cell, -1);

  g_string_append_printf (text, "%*s%s  ", MAX (padding, 0), "", cell);
}

char *
ember_call_tree_spell_subtree (const EmberCallTree *tree, EmberNodeId node)
{
  EmberUnit unit = tree->profile->metrics[tree->query->metric].unit;
  guint n_left_out;
  g_autofree guint8 *chosen = choose_nodes (tree, node, &n_left_out);
  g_autoptr (GArray) pending = g_array_new (FALSE, FALSE, sizeof (EmberNodeId));
  GString *text = g_string_new (NULL);

  append_column (text, _ ("Total"));
  append_column (text, _ ("Share"));
  append_column (text, _ ("Self"));
  g_string_append_printf (text, "%s\n", _ ("Function"));

  g_array_append_val (pending, node);
  while (pending->len > 0) {
    EmberNodeId id = g_array_index (pending, EmberNodeId, pending->len - 1);
    g_autoptr (GArray) children = ember_call_tree_get_children (tree, id);
    guint32 level = tree->nodes[id].depth - tree->nodes[node].depth;

    append_column (text, ember_format_weight (tree->total[id], unit).text);
    append_column (text, ember_format_share (tree->total[id], tree->total[EMBER_ROOT_NODE]).text);
    append_column (text, tree->charged[id] > 0 ? ember_format_weight (tree->charged[id], unit).text
                                               : "-");
    g_string_append_printf (text, "%*s", 2 * (int) MIN (level, MAX_INDENT), "");
    if (level > MAX_INDENT)
      g_string_append_printf (text, "[%u] ", level);
    append_name (text, tree, id);

    g_array_set_size (pending, pending->len - 1);
    for (guint i = children->len; i-- > 0;)
      if (chosen[g_array_index (children, EmberNodeId, i)])
        g_array_append_val (pending, g_array_index (children, EmberNodeId, i));
  }
  if (n_left_out > 0)
    g_string_append_printf (
        text, ngettext ("… and %s lighter row.\n", "… and %s lighter rows.\n", n_left_out),
        ember_format_count (n_left_out).text);
  return g_string_free (text, FALSE);
}
