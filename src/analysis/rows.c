#include "analysis/rows.h"

#include <locale.h>
#include <string.h>

#include "analysis/nodes.h"

int
ember_compare_names (const char *a, const char *b)
{
  static locale_t plain;

  if (g_once_init_enter (&plain))
    g_once_init_leave (&plain, newlocale (LC_ALL_MASK, "C", NULL));

  /* Many times quicker than g_ascii_strcasecmp() on C++ names, which start alike. */
  int order = strcasecmp_l (a, b, plain);
  return order != 0 ? order : strcmp (a, b);
}

GArray *
ember_rows_new (guint32 n)
{
  GArray *rows = g_array_sized_new (FALSE, FALSE, sizeof (EmberCostRow), n);

  g_array_set_size (rows, n);
  for (guint32 i = 0; i < n; i++)
    *ember_row (rows, i) = (EmberCostRow){ .id = i };
  return rows;
}

static int
compare_rows (gconstpointer a, gconstpointer b, gpointer key)
{
  const EmberCostRow *row_a = a;
  const EmberCostRow *row_b = b;
  int by_self = EMBER_COMPARE (row_b->self, row_a->self);
  int by_total = EMBER_COMPARE (row_b->total, row_a->total);

  if (GPOINTER_TO_INT (key) == EMBER_SORT_SELF)
    return by_self != 0 ? by_self : by_total;
  return by_total != 0 ? by_total : by_self;
}

GArray *
ember_rows_finish (GArray *rows, EmberSortKey key)
{
  guint n_kept = 0;

  for (guint i = 0; i < rows->len; i++)
    if (ember_row (rows, i)->total > 0)
      *ember_row (rows, n_kept++) = *ember_row (rows, i);
  g_array_set_size (rows, n_kept);
  g_array_sort_with_data (rows, compare_rows, GINT_TO_POINTER (key));
  return rows;
}

GArray *
ember_rows_for_groups (const EmberCallTree *tree, const guint32 *group_of_function,
                       guint32 n_groups)
{
  GArray *rows = ember_rows_new (n_groups);
  g_autofree guint32 *on_stack = g_new0 (guint32, n_groups);

  tree = tree->top_down;
  for (EmberNodeWalk walk = { .nodes = tree->nodes, .total = tree->total };
       ember_node_walk_next (&walk);) {
    const EmberNode *node = &tree->nodes[walk.node];
    guint32 group =
        node->kind == EMBER_NODE_FUNCTION ? group_of_function[node->subject] : EMBER_NONE;

    if (group == EMBER_NONE)
      continue;
    if (walk.leaving) {
      on_stack[group]--;
      continue;
    }
    ember_row (rows, group)->self += tree->charged[walk.node];
    if (on_stack[group]++ == 0)
      ember_row (rows, group)->total += tree->total[walk.node];
  }
  return ember_rows_finish (rows, EMBER_SORT_SELF);
}
