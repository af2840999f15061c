#include "analysis/layout/outline.h"

#include "analysis/layout/node-match.h"

struct _EmberOutline {
  EmberCallTree *tree;
  GHashTable *expanded; /* a set of EmberNodeIds, without the root */
  GArray *rows;         /* EmberNodeId */
  gboolean touched;
};

EmberOutline *
ember_outline_new (void)
{
  EmberOutline *outline = g_new0 (EmberOutline, 1);

  outline->expanded = g_hash_table_new (NULL, NULL);
  outline->rows = g_array_new (FALSE, FALSE, sizeof (EmberNodeId));
  return outline;
}

void
ember_outline_free (EmberOutline *outline)
{
  g_clear_pointer (&outline->tree, ember_call_tree_unref);
  g_hash_table_unref (outline->expanded);
  g_array_unref (outline->rows);
  g_free (outline);
}

gboolean
ember_outline_is_expanded (const EmberOutline *outline, EmberNodeId node)
{
  return node == EMBER_ROOT_NODE ||
         g_hash_table_contains (outline->expanded, GUINT_TO_POINTER (node));
}

static void
list_rows (EmberOutline *outline)
{
  g_autoptr (GArray) pending = g_array_new (FALSE, TRUE, sizeof (EmberNodeId));

  g_array_set_size (outline->rows, 0);
  g_array_set_size (pending, 1); /* the root */
  while (pending->len > 0) {
    EmberNodeId node = g_array_index (pending, EmberNodeId, pending->len - 1);

    g_array_set_size (pending, pending->len - 1);
    if (node != EMBER_ROOT_NODE)
      g_array_append_val (outline->rows, node);
    if (!ember_outline_is_expanded (outline, node))
      continue;

    g_autoptr (GArray) children = ember_call_tree_get_children (outline->tree, node);
    for (guint i = children->len; i-- > 0;)
      g_array_append_val (pending, g_array_index (children, EmberNodeId, i));
  }
}

static EmberNodeId
heaviest_child (const EmberCallTree *tree, EmberNodeId node)
{
  EmberNodeId heaviest = EMBER_NONE;
  guint64 weight = 0;

  for (EmberNodeId child = tree->nodes[node].first_child; child != EMBER_NONE;
       child = tree->nodes[child].next_sibling) {
    if (tree->total[child] > weight) {
      heaviest = child;
      weight = tree->total[child];
    }
  }
  return heaviest;
}

static EmberNodeId
open_hot_path (EmberOutline *outline, EmberNodeId start, gboolean into_functions)
{
  const EmberCallTree *tree = outline->tree;

  for (EmberNodeId node = start, child;; node = child) {
    child = heaviest_child (tree, node);
    if (child == EMBER_NONE)
      return node;
    if (node != start && tree->nodes[node].kind == EMBER_NODE_FUNCTION &&
        (!into_functions || tree->total[child] < tree->total[start] / 10))
      return node;
    if (node != EMBER_ROOT_NODE)
      g_hash_table_add (outline->expanded, GUINT_TO_POINTER (node));
  }
}

static void
carry_expansion (EmberOutline *outline, const EmberCallTree *to)
{
  const EmberCallTree *from = outline->tree;
  GHashTable *carried = g_hash_table_new (NULL, NULL);
  g_autoptr (GArray) pairs = g_array_new (FALSE, TRUE, sizeof (EmberNodeId));

  g_array_set_size (pairs, 2); /* the two roots */
  for (guint i = 0; i < pairs->len; i += 2) {
    EmberNodeId old_parent = g_array_index (pairs, EmberNodeId, i);
    EmberNodeId new_parent = g_array_index (pairs, EmberNodeId, i + 1);

    for (EmberNodeId child = from->nodes[old_parent].first_child; child != EMBER_NONE;
         child = from->nodes[child].next_sibling) {
      if (!ember_outline_is_expanded (outline, child))
        continue;

      EmberNodeId pair[] = { child, ember_node_match_child (from, child, to, new_parent) };
      if (pair[1] != EMBER_NONE) {
        g_hash_table_add (carried, GUINT_TO_POINTER (pair[1]));
        g_array_append_vals (pairs, pair, 2);
      }
    }
  }
  g_hash_table_unref (outline->expanded);
  outline->expanded = carried;
}

void
ember_outline_set_tree (EmberOutline *outline, EmberCallTree *tree)
{
  g_autoptr (EmberCallTree) old = outline->tree;
  gboolean new_nodes = old == NULL || old->nodes != tree->nodes;
  guint n_expanded = g_hash_table_size (outline->expanded);

  if (old == NULL || old->query->inverted != tree->query->inverted ||
      old->query->grouping != tree->query->grouping)
    outline->touched = FALSE;
  if (new_nodes && outline->touched)
    carry_expansion (outline, tree);
  else if (new_nodes)
    g_hash_table_remove_all (outline->expanded);

  outline->tree = ember_call_tree_ref (tree);
  gboolean paths_broke = old != NULL && !ember_query_transforms_equal (old->query, tree->query) &&
                         g_hash_table_size (outline->expanded) < n_expanded;
  /* An inverted tree is read by its first functions, which an open path would push out of sight. */
  if (paths_broke || (!outline->touched && g_hash_table_size (outline->expanded) == 0))
    open_hot_path (outline, EMBER_ROOT_NODE, !tree->query->inverted);
  list_rows (outline);
}

EmberCallTree *
ember_outline_get_tree (const EmberOutline *outline)
{
  return outline->tree;
}

guint
ember_outline_get_n_rows (const EmberOutline *outline)
{
  return outline->rows->len;
}

EmberNodeId
ember_outline_get_node (const EmberOutline *outline, guint row)
{
  return row < outline->rows->len ? g_array_index (outline->rows, EmberNodeId, row) : EMBER_NONE;
}

guint
ember_outline_find_row (const EmberOutline *outline, EmberNodeId node)
{
  for (guint row = 0; row < outline->rows->len; row++)
    if (g_array_index (outline->rows, EmberNodeId, row) == node)
      return row;
  return EMBER_NONE;
}

gboolean
ember_outline_can_expand (const EmberOutline *outline, EmberNodeId node)
{
  const EmberCallTree *tree = outline->tree;
  EmberNodeId child = tree->nodes[node].first_child;

  while (child != EMBER_NONE && tree->total[child] == 0)
    child = tree->nodes[child].next_sibling;
  return child != EMBER_NONE;
}

void
ember_outline_set_expanded (EmberOutline *outline, EmberNodeId node, gboolean expanded)
{
  if (expanded)
    g_hash_table_add (outline->expanded, GUINT_TO_POINTER (node));
  else
    g_hash_table_remove (outline->expanded, GUINT_TO_POINTER (node));
  outline->touched = TRUE;
  list_rows (outline);
}

EmberNodeId
ember_outline_expand_hot_path (EmberOutline *outline, EmberNodeId node)
{
  EmberNodeId last = open_hot_path (outline, node, TRUE);

  outline->touched = TRUE;
  list_rows (outline);
  return last;
}

void
ember_outline_reveal (EmberOutline *outline, EmberNodeId node)
{
  const EmberNode *nodes = outline->tree->nodes;

  while (nodes[node].depth > 1) {
    node = nodes[node].parent;
    g_hash_table_add (outline->expanded, GUINT_TO_POINTER (node));
  }
  outline->touched = TRUE;
  list_rows (outline);
}
