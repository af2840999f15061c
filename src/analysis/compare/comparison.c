#include "analysis/compare/noise.h"
#include "analysis/rows.h"

typedef struct {
  EmberComparison public;
  EmberCallTree *squares[EMBER_N_SIDES];
  guint32 *place_of_function; /* plus 1 */
  guint64 n_node_tests;
} Comparison;

static int
compare_functions (gconstpointer a, gconstpointer b)
{
  const EmberFunctionChange *change_a = a;
  const EmberFunctionChange *change_b = b;
  int order = ember_change_compare (change_a->self, change_b->self);

  return order != 0 ? order : ember_change_compare (change_a->total, change_b->total);
}

static void
compare_costs (Comparison *self)
{
  const EmberJoint *joint = &self->public.comparer->joint;
  guint32 n_functions = joint->profile->names->n_functions;
  g_autoptr (EmberFunctionCosts) before =
      ember_function_costs_new (self->public.sides[EMBER_BEFORE]);
  g_autoptr (EmberFunctionCosts) after = ember_function_costs_new (self->public.sides[EMBER_AFTER]);
  g_autoptr (EmberFunctionCosts) before2 = ember_function_costs_new (self->squares[EMBER_BEFORE]);
  g_autoptr (EmberFunctionCosts) after2 = ember_function_costs_new (self->squares[EMBER_AFTER]);
  GArray *rows = g_array_new (FALSE, FALSE, sizeof (EmberFunctionChange));

  for (EmberFunctionId id = 0; id < n_functions; id++)
    if (before->total[id] > 0 || after->total[id] > 0)
      g_array_append_vals (rows, &(EmberFunctionChange){ .function = id }, 1);

  guint64 n_tests = (guint64) rows->len * EMBER_TESTS_PER_ROW;
  for (guint i = 0; i < rows->len; i++) {
    EmberFunctionChange *row = &g_array_index (rows, EmberFunctionChange, i);
    EmberFunctionId id = row->function;

    row->self = ember_judge_change (joint, (EmberEvidence){ before->self[id], before2->self[id] },
                                    (EmberEvidence){ after->self[id], after2->self[id] }, n_tests);
    row->total =
        ember_judge_change (joint, (EmberEvidence){ before->total[id], before2->total[id] },
                            (EmberEvidence){ after->total[id], after2->total[id] }, n_tests);
  }
  g_array_sort (rows, compare_functions);

  self->place_of_function = g_new0 (guint32, n_functions);
  for (guint i = 0; i < rows->len; i++)
    self->place_of_function[g_array_index (rows, EmberFunctionChange, i).function] = i + 1;
  self->public.n_functions = rows->len;
  self->public.functions = (gpointer) g_array_free (rows, FALSE);
}

static EmberCallTree *
build_tree (EmberComparer *comparer, const EmberQuery *query, EmberMetricId metric,
            GCancellable *cancellable)
{
  g_autoptr (EmberQuery) of_metric = ember_query_with_metric (query, metric);

  return ember_analyzer_build_tree (comparer->analyzer, of_metric, cancellable);
}

EmberComparison *
ember_comparer_compare (EmberComparer *comparer, const EmberQuery *query, GCancellable *cancellable)
{
  Comparison *self = g_atomic_rc_box_new0 (Comparison);
  g_autoptr (EmberComparison) comparison = &self->public;

  comparison->comparer = ember_comparer_ref (comparer);
  comparison->unit = comparer->joint.profile->metrics[0].unit;
  for (EmberSide side = 0; side < EMBER_N_SIDES; side++) {
    comparison->sides[side] = build_tree (comparer, query, EMBER_JOINT_WEIGHTS (side), cancellable);
    self->squares[side] = build_tree (comparer, query, EMBER_JOINT_SQUARES (side), cancellable);
    if (comparison->sides[side] == NULL || self->squares[side] == NULL)
      return NULL;
  }

  comparison->both = ember_call_tree_new_envelope (comparison->sides[EMBER_BEFORE],
                                                   comparison->sides[EMBER_AFTER]);
  for (EmberNodeId id = 1; id < comparison->both->n_nodes; id++)
    self->n_node_tests += comparison->both->total[id] > 0 ? EMBER_TESTS_PER_ROW : 0;
  comparison->total = ember_comparison_get_node_total (comparison, EMBER_ROOT_NODE);
  compare_costs (self);
  comparison->caveats = ember_comparison_find_caveats (comparison);
  return g_steal_pointer (&comparison);
}

EmberComparison *
ember_comparison_ref (EmberComparison *comparison)
{
  return g_atomic_rc_box_acquire (comparison);
}

static void
comparison_clear (gpointer data)
{
  Comparison *self = data;

  for (EmberSide side = 0; side < EMBER_N_SIDES; side++) {
    g_clear_pointer (&self->public.sides[side], ember_call_tree_unref);
    g_clear_pointer (&self->squares[side], ember_call_tree_unref);
  }
  g_clear_pointer (&self->public.both, ember_call_tree_unref);
  ember_comparer_unref (self->public.comparer);
  g_free (self->public.functions);
  g_strfreev (self->public.caveats);
  g_free (self->place_of_function);
}

void
ember_comparison_unref (EmberComparison *comparison)
{
  g_atomic_rc_box_release_full (comparison, comparison_clear);
}

static EmberChange
judge_node (const Comparison *self, EmberNodeId node, gboolean total)
{
  EmberEvidence evidence[EMBER_N_SIDES];

  for (EmberSide side = 0; side < EMBER_N_SIDES; side++) {
    const EmberCallTree *weights = self->public.sides[side];
    const EmberCallTree *squares = self->squares[side];

    evidence[side] = total ? (EmberEvidence){ weights->total[node], squares->total[node] }
                           : (EmberEvidence){ weights->charged[node], squares->charged[node] };
  }
  /* The whole is one question, asked before looking. A node is one of many. */
  return ember_judge_change (&self->public.comparer->joint, evidence[EMBER_BEFORE],
                             evidence[EMBER_AFTER],
                             node == EMBER_ROOT_NODE ? 1 : self->n_node_tests);
}

EmberChange
ember_comparison_get_node_total (const EmberComparison *comparison, EmberNodeId node)
{
  return judge_node ((const Comparison *) comparison, node, TRUE);
}

EmberChange
ember_comparison_get_node_self (const EmberComparison *comparison, EmberNodeId node)
{
  return judge_node ((const Comparison *) comparison, node, FALSE);
}

const EmberFunctionChange *
ember_comparison_find_function (const EmberComparison *comparison, EmberFunctionId function)
{
  guint32 place =
      function != EMBER_NONE ? ((const Comparison *) comparison)->place_of_function[function] : 0;

  return place > 0 ? &comparison->functions[place - 1] : NULL;
}

const EmberCallTree *
ember_comparison_get_squares (const EmberComparison *comparison, EmberSide side)
{
  return ((const Comparison *) comparison)->squares[side]->top_down;
}

typedef struct {
  const EmberComparison *comparison;
  EmberSortKey key;
  gboolean descending;
} Order;

static int
compare_rows (gconstpointer row_a, gconstpointer row_b, gpointer data)
{
  const Order *order = data;
  const EmberFunction *functions = order->comparison->both->profile->names->functions;
  const EmberCostRow *first = order->descending ? row_b : row_a;
  const EmberCostRow *second = order->descending ? row_a : row_b;
  const EmberFunctionChange *a = ember_comparison_find_function (order->comparison, first->id);
  const EmberFunctionChange *b = ember_comparison_find_function (order->comparison, second->id);

  if (order->key == EMBER_SORT_NAME)
    return ember_compare_names (functions[a->function].name, functions[b->function].name);
  if (order->key == EMBER_SORT_TOTAL_CHANGE)
    return ember_change_compare_by (a->total, b->total, order->key);
  return ember_change_compare_by (a->self, b->self, order->key);
}

GArray *
ember_comparison_sort_functions (const EmberComparison *comparison, EmberSortKey key,
                                 gboolean descending)
{
  GArray *rows = g_array_sized_new (FALSE, FALSE, sizeof (EmberCostRow), comparison->n_functions);

  for (guint32 i = 0; i < comparison->n_functions; i++)
    g_array_append_vals (rows, &(EmberCostRow){ .id = comparison->functions[i].function }, 1);
  g_array_sort_with_data (rows, compare_rows, &(Order){ comparison, key, descending });
  return rows;
}
