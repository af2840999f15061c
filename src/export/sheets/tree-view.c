#include <glib/gi18n.h>

#include "export/sheets/views.h"

static int
compare_nodes (gconstpointer a, gconstpointer b, gpointer data)
{
  const guint64 *total = data;
  guint64 total_a = total[*(const EmberNodeId *) a];
  guint64 total_b = total[*(const EmberNodeId *) b];

  return total_a > total_b ? -1 : total_a < total_b;
}

/* By node: whether it is among the heaviest. A parent weighs no less than its child and comes
 * before it, and the sort is stable, so these hang together. */
static guint8 *
choose_nodes (const EmberViewRequest *request, guint *n_left_out)
{
  const EmberCallTree *tree = request->tree;
  g_autoptr (GArray) heavy = g_array_new (FALSE, FALSE, sizeof (EmberNodeId));
  guint8 *shown = g_new0 (guint8, tree->n_nodes);
  guint n_with_weight = 0;

  for (EmberNodeId id = 1; id < tree->n_nodes; id++) {
    n_with_weight += tree->total[id] > 0;
    if (tree->total[id] >= MAX (request->min_total, 1))
      g_array_append_val (heavy, id);
  }
  if (request->limit > 0 && heavy->len > request->limit) {
    g_array_sort_with_data (heavy, compare_nodes, tree->total);
    g_array_set_size (heavy, request->limit);
  }
  for (guint i = 0; i < heavy->len; i++)
    shown[g_array_index (heavy, EmberNodeId, i)] = TRUE;
  *n_left_out = n_with_weight - heavy->len;
  return shown;
}

typedef struct {
  EmberNodeId node;
  guint8 is_first;
  guint8 is_last;
} Pending;

/* The heaviest goes on top. */
static void
push_children (GArray *pending, const EmberCallTree *tree, const guint8 *shown, EmberNodeId parent)
{
  g_autoptr (GArray) children = ember_call_tree_get_children (tree, parent);
  guint bottom = pending->len;

  for (guint i = children->len; i-- > 0;) {
    Pending child = { g_array_index (children, EmberNodeId, i), FALSE, pending->len == bottom };
    if (shown[child.node])
      g_array_append_val (pending, child);
  }
  if (pending->len > bottom)
    g_array_index (pending, Pending, pending->len - 1).is_first = TRUE;
}

EmberSheet *
ember_view_tree (const EmberViewRequest *request)
{
  const EmberCallTree *tree = request->tree;
  EmberSheet *sheet =
      ember_sheet_new (tree, tree->query->inverted ? _ ("Function, and below it its callers")
                                                   : _ ("Function, and below it what it calls"));
  g_autofree guint8 *shown = choose_nodes (request, &sheet->n_left_out);
  g_autoptr (GArray) pending = g_array_new (FALSE, FALSE, sizeof (Pending));

  sheet->is_tree = TRUE;
  sheet->counters = ember_counters_new (request->tree, EMBER_COUNTERS_BY_NODE);
  sheet->columns[0] = (EmberSheetColumn){ "module", _ ("Module"), EMBER_CELL_TEXT };
  push_children (pending, tree, shown, EMBER_ROOT_NODE);
  while (pending->len > 0) {
    Pending next = g_array_index (pending, Pending, pending->len - 1);
    const EmberNode *node = &tree->nodes[next.node];
    EmberSheetRow row = {
      .name = ember_call_tree_get_name (tree, next.node),
      .self = tree->charged[next.node],
      .total = tree->total[next.node],
      .id = next.node,
      .depth = node->depth - 1,
      .inlined = node->inlined,
      .is_first_child = next.is_first,
      .is_last_child = next.is_last,
    };

    if (node->kind == EMBER_NODE_FUNCTION)
      row.cells[0].text = tree->profile->names->functions[node->subject].module_name;
    g_array_append_val (sheet->rows, row);
    g_array_set_size (pending, pending->len - 1);
    push_children (pending, tree, shown, next.node);
  }
  return sheet;
}
