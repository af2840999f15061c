#include "analysis/waits/charges.h"

#include <string.h>

#include "analysis/large.h"
#include "analysis/shape.h"

/* A function is not labelled for waits that are less than one part in so many of its total. */
#define TOTAL_PARTS 8

void
ember_charger_add (EmberCharger *charger, const EmberCallTree *tree, const EmberSampleWalk *walk,
                   const EmberNodeId *nodes)
{
  if (charger->charges == NULL) {
    charger->charges = g_array_new (FALSE, FALSE, sizeof (EmberCharge));
    charger->latest = ember_large_new0 (struct EmberLatestCharges, tree->n_nodes);
  }
  for (guint i = 0; i < walk->len; i++) {
    EmberCharge charge = { nodes[i],
                           tree->wait_kinds != NULL
                               ? ember_wait_kinds_get (tree->wait_kinds, walk->rows[i])
                               : EMBER_WAIT_KIND_UNKNOWN,
                           walk->weights[i] };
    guint32 *latest =
        &charger->latest[charge.node].plus_one[charge.kind == EMBER_WAIT_KIND_RUNNABLE];

    if (*latest > 0 &&
        g_array_index (charger->charges, EmberCharge, *latest - 1).kind == charge.kind)
      g_array_index (charger->charges, EmberCharge, *latest - 1).time_ns += charge.time_ns;
    else
      *latest = g_array_append_val (charger->charges, charge)->len;
  }
}

void
ember_charger_finish (EmberCharger *charger, EmberCallTree *tree)
{
  const EmberNodeId *charged_nodes = ember_call_tree_get_shape (tree)->charged_nodes;

  if (charger->charges == NULL)
    return;
  tree->charges = g_steal_pointer (&charger->charges);
  tree->charged = ember_large_new (guint64, tree->n_nodes);
  memcpy (tree->charged, tree->self, tree->n_nodes * sizeof *tree->self);
  tree->waited = ember_large_new0 (guint64, tree->n_nodes);
  tree->runnable = ember_large_new0 (guint64, tree->n_nodes);
  for (guint i = 0; i < tree->charges->len; i++) {
    const EmberCharge *charge = &g_array_index (tree->charges, EmberCharge, i);

    tree->charged[charge->node] -= charge->time_ns;
    tree->charged[charged_nodes[charge->node]] += charge->time_ns;
    tree->waited[charge->node] += charge->time_ns;
    if (charge->kind == EMBER_WAIT_KIND_RUNNABLE)
      tree->runnable[charge->node] += charge->time_ns;
  }
  for (EmberNodeId id = tree->n_nodes - 1; id > EMBER_ROOT_NODE; id--) {
    tree->waited[tree->nodes[id].parent] += tree->waited[id];
    tree->runnable[tree->nodes[id].parent] += tree->runnable[id];
  }
  tree->main_kinds = ember_find_main_kinds (tree, NULL);
}

void
ember_charger_clear (EmberCharger *charger)
{
  g_clear_pointer (&charger->charges, g_array_unref);
  g_clear_pointer (&charger->latest, g_free);
}

guint8 *
ember_find_main_kinds (const EmberCallTree *tree, const EmberFunctionCosts *costs)
{
  guint32 n = costs != NULL ? tree->profile->names->n_functions : tree->n_nodes;
  const EmberNodeId *charged_nodes = ember_call_tree_get_shape (tree)->charged_nodes;
  g_autofree guint64 *sums = g_new0 (guint64, tree->charges->len + 1);
  /* A thread can be preempted anywhere, so these are too many to hash. */
  g_autofree guint64 *runnable = ember_large_new0 (guint64, n);
  guint8 *kinds = memset (g_malloc (MAX (n, 1)), EMBER_N_WAIT_KINDS, n);
  g_auto (EmberPairIndex) index = { 0 };

  for (guint i = 0; i < tree->charges->len && tree->wait_kinds != NULL; i++) {
    const EmberCharge *charge = &g_array_index (tree->charges, EmberCharge, i);
    EmberNodeId node = charged_nodes[charge->node];
    guint32 id = costs != NULL ? tree->nodes[node].subject : node;
    guint64 *sum = charge->kind == EMBER_WAIT_KIND_RUNNABLE
                       ? &runnable[id]
                       : &sums[ember_pair_index_intern (&index, id, charge->kind, i)];

    *sum += charge->time_ns;
    if (costs != NULL ? *sum > MAX (costs->self[id] / 2, costs->total[id] / TOTAL_PARTS)
                      : *sum > tree->total[id] / 2)
      kinds[id] = (guint8) charge->kind;
  }
  return kinds;
}
