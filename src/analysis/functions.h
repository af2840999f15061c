/* What each function costs, and who calls it. Recursion counts once in every total. */
#pragma once

#include "analysis/call-tree.h"

typedef struct {
  guint32 id; /* a function, unless the function that made the row says otherwise */
  guint64 self;
  guint64 total;
} EmberCostRow;

/* Never changes, and any thread may read it. The same whether or not the tree is inverted. */
typedef struct {
  EmberCallTree *tree;
  guint64 *self; /* by EmberFunctionId */
  guint64 *total;
  guint8 *main_kinds;    /* NULL without waits */
  EmberNodeId *heaviest; /* in tree->top_down; EMBER_NONE where none has weight */
  EmberNodeId *to_show;  /* private */
} EmberFunctionCosts;

/* What most of the self cost of @function waited for, or EMBER_N_WAIT_KINDS. */
static inline EmberWaitKind
ember_function_costs_get_kind (const EmberFunctionCosts *costs, EmberFunctionId function)
{
  return costs->main_kinds != NULL ? costs->main_kinds[function] : EMBER_N_WAIT_KINDS;
}

/* The heaviest node of @function in costs->tree; in an inverted tree, the heaviest of those where
 * it was running, if there are any. EMBER_NONE if none has weight, or @function is EMBER_NONE. */
static inline EmberNodeId
ember_function_costs_get_node (const EmberFunctionCosts *costs, EmberFunctionId function)
{
  return function != EMBER_NONE ? costs->to_show[function] : EMBER_NONE;
}

EmberFunctionCosts *ember_function_costs_new (EmberCallTree *tree);
EmberFunctionCosts *ember_function_costs_ref (EmberFunctionCosts *costs);
void ember_function_costs_unref (EmberFunctionCosts *costs);

typedef enum {
  EMBER_SORT_SELF,
  EMBER_SORT_TOTAL,
  EMBER_SORT_NAME,
  EMBER_SORT_MODULE,
  /* Only in a comparison. A change goes by its size, whichever way it is. */
  EMBER_SORT_BEFORE,
  EMBER_SORT_AFTER,
  EMBER_SORT_CHANGE,
  EMBER_SORT_TOTAL_CHANGE,
  EMBER_N_SORT_KEYS
} EmberSortKey;

/* An EmberCostRow for each function that has weight. */
GArray *ember_function_costs_sort (const EmberFunctionCosts *costs, EmberSortKey key,
                                   gboolean descending);

/* EmberCostRows, heaviest total first. A row's total is the weight of the samples in which that
 * direct call is on the stack; its self is the part of that spent in the called function itself. */
GArray *ember_call_tree_get_callers (const EmberCallTree *tree, EmberFunctionId function);
GArray *ember_call_tree_get_callees (const EmberCallTree *tree, EmberFunctionId function);

/* Likewise, for several functions taken as one. */
GArray *ember_call_tree_get_callers_of_set (const EmberCallTree *tree, const EmberIdSet *functions);
GArray *ember_call_tree_get_callees_of_set (const EmberCallTree *tree, const EmberIdSet *functions);

/* The EmberFunctionIds, ascending, of the functions called @name. Where there is none, of those
 * that are called so without their parameters, then without template arguments, then without their
 * namespaces too: "parse" finds "json::parse<char>(char const*)". */
GArray *ember_find_functions (const EmberNames *names, const char *name);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberFunctionCosts, ember_function_costs_unref)
