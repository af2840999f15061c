#include "analysis/functions.h"

#include "analysis/nodes.h"
#include "analysis/rows.h"
#include "analysis/waits/charges.h"

/* Together, so that a node touches one line of the cache. */
typedef struct {
  guint64 self;
  guint64 total;
  guint64 most;
  EmberNodeId heaviest;
} Sums;

static Sums *
sum_by_function (const EmberCallTree *top_down)
{
  Sums *sums = g_new0 (Sums, top_down->profile->names->n_functions);

  for (EmberNodeId id = 0; id < top_down->n_nodes; id++) {
    const EmberNode *node = &top_down->nodes[id];
    guint64 total = top_down->total[id];

    if (total == 0 || node->kind != EMBER_NODE_FUNCTION)
      continue;

    Sums *sum = &sums[node->subject];
    sum->self += top_down->charged[id];
    sum->total += node->recursive ? 0 : total;
    sum->heaviest = total > sum->most ? id : sum->heaviest;
    sum->most = MAX (sum->most, total);
  }
  return sums;
}

static EmberNodeId *
find_inverted_nodes (const EmberCallTree *tree)
{
  guint32 n_functions = tree->profile->names->n_functions;
  EmberNodeId *best = g_new (EmberNodeId, n_functions);

  for (EmberFunctionId id = 0; id < n_functions; id++)
    best[id] = EMBER_NONE;
  for (EmberNodeId id = 0; id < tree->n_nodes; id++) {
    if (tree->total[id] == 0 || tree->nodes[id].kind != EMBER_NODE_FUNCTION)
      continue;

    EmberNodeId *rival = &best[tree->nodes[id].subject];
    if (*rival == EMBER_NONE || tree->self[id] > tree->self[*rival] ||
        (tree->self[*rival] == 0 && tree->total[id] > tree->total[*rival]))
      *rival = id;
  }
  return best;
}

EmberFunctionCosts *
ember_function_costs_new (EmberCallTree *tree)
{
  EmberFunctionCosts *costs = g_atomic_rc_box_new0 (EmberFunctionCosts);
  const EmberCallTree *top_down = tree->top_down;
  guint32 n_functions = tree->profile->names->n_functions;
  g_autofree Sums *sums = sum_by_function (top_down);

  costs->tree = ember_call_tree_ref (tree);
  costs->self = g_new (guint64, n_functions);
  costs->total = g_new (guint64, n_functions);
  costs->heaviest = g_new (EmberNodeId, n_functions);
  for (EmberFunctionId id = 0; id < n_functions; id++) {
    costs->self[id] = sums[id].self;
    costs->total[id] = sums[id].total;
    costs->heaviest[id] = sums[id].most > 0 ? sums[id].heaviest : EMBER_NONE;
  }
  costs->to_show = tree != top_down ? find_inverted_nodes (tree) : costs->heaviest;
  if (top_down->charges != NULL)
    costs->main_kinds = ember_find_main_kinds (top_down, costs);
  return costs;
}

EmberFunctionCosts *
ember_function_costs_ref (EmberFunctionCosts *costs)
{
  return g_atomic_rc_box_acquire (costs);
}

static void
costs_clear (gpointer data)
{
  EmberFunctionCosts *costs = data;

  ember_call_tree_unref (costs->tree);
  g_free (costs->main_kinds);
  if (costs->to_show != costs->heaviest)
    g_free (costs->to_show);
  g_free (costs->heaviest);
  g_free (costs->self);
  g_free (costs->total);
}

void
ember_function_costs_unref (EmberFunctionCosts *costs)
{
  g_atomic_rc_box_release_full (costs, costs_clear);
}

typedef struct {
  const EmberFunction *functions;
  EmberSortKey key;
  gboolean descending;
} Order;

static int
compare_by_key (const Order *order, const EmberCostRow *a, const EmberCostRow *b)
{
  switch (order->key) {
  case EMBER_SORT_SELF:
    return EMBER_COMPARE (a->self, b->self);
  case EMBER_SORT_TOTAL:
    return EMBER_COMPARE (a->total, b->total);
  case EMBER_SORT_NAME:
    return ember_compare_names (order->functions[a->id].name, order->functions[b->id].name);
  default:
    return ember_compare_names (order->functions[a->id].module_name,
                                order->functions[b->id].module_name);
  }
}

/* Whichever way the key runs, ties go heaviest first and then by name. */
static int
compare_functions (gconstpointer a, gconstpointer b, gpointer data)
{
  const Order *order = data;
  const EmberCostRow *row_a = a;
  const EmberCostRow *row_b = b;
  int result = order->descending ? compare_by_key (order, b, a) : compare_by_key (order, a, b);

  if (result == 0)
    result = EMBER_COMPARE (row_b->self, row_a->self);
  if (result == 0)
    result = EMBER_COMPARE (row_b->total, row_a->total);
  if (result == 0)
    result =
        ember_compare_names (order->functions[row_a->id].name, order->functions[row_b->id].name);
  return result;
}

GArray *
ember_function_costs_sort (const EmberFunctionCosts *costs, EmberSortKey key, gboolean descending)
{
  const EmberNames *names = costs->tree->profile->names;
  GArray *rows = g_array_new (FALSE, FALSE, sizeof (EmberCostRow));

  for (EmberFunctionId id = 0; id < names->n_functions; id++) {
    EmberCostRow row = { id, costs->self[id], costs->total[id] };
    if (row.total > 0)
      g_array_append_val (rows, row);
  }
  g_array_sort_with_data (rows, compare_functions, &(Order){ names->functions, key, descending });
  return rows;
}

/* A row for each function at the other end of a call to or from one of @functions.
 *
 * Only the outermost of nested calls with one row counts. Its self is what the called function
 * gained between going into that call and coming out of it. */
static GArray *
get_calls (const EmberCallTree *tree, const EmberIdSet *functions, gboolean callers)
{
  guint32 n_functions = tree->profile->names->n_functions;
  g_autofree guint8 *chosen = ember_id_set_to_flags (functions, n_functions);
  g_autofree guint32 *on_stack = g_new0 (guint32, n_functions);
  g_autofree guint64 *self_so_far = g_new0 (guint64, n_functions);
  guint64 chosen_self_so_far = 0;
  GArray *rows = ember_rows_new (n_functions);

  for (EmberNodeWalk walk = { .nodes = tree->nodes, .total = tree->total };
       ember_node_walk_next (&walk);) {
    const EmberNode *callee = &tree->nodes[walk.node];
    const EmberNode *caller = &tree->nodes[callee->parent];

    if (callee->kind != EMBER_NODE_FUNCTION)
      continue;
    if (caller->kind == EMBER_NODE_FUNCTION && chosen[(callers ? callee : caller)->subject]) {
      EmberCostRow *row = ember_row (rows, (callers ? caller : callee)->subject);
      guint64 so_far = callers ? chosen_self_so_far : self_so_far[callee->subject];

      if (!walk.leaving && on_stack[row->id]++ == 0) {
        row->total += tree->total[walk.node];
        row->self -= so_far;
      } else if (walk.leaving && --on_stack[row->id] == 0) {
        row->self += so_far;
      }
    }
    if (!walk.leaving) {
      self_so_far[callee->subject] += tree->charged[walk.node];
      chosen_self_so_far += chosen[callee->subject] ? tree->charged[walk.node] : 0;
    }
  }
  return ember_rows_finish (rows, EMBER_SORT_TOTAL);
}

GArray *
ember_call_tree_get_callers_of_set (const EmberCallTree *tree, const EmberIdSet *functions)
{
  return get_calls (tree->top_down, functions, TRUE);
}

GArray *
ember_call_tree_get_callees_of_set (const EmberCallTree *tree, const EmberIdSet *functions)
{
  return get_calls (tree->top_down, functions, FALSE);
}

GArray *
ember_call_tree_get_callers (const EmberCallTree *tree, EmberFunctionId function)
{
  return ember_call_tree_get_callers_of_set (tree, &(EmberIdSet){ &function, 1 });
}

GArray *
ember_call_tree_get_callees (const EmberCallTree *tree, EmberFunctionId function)
{
  return ember_call_tree_get_callees_of_set (tree, &(EmberIdSet){ &function, 1 });
}
