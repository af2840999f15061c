/* The nodes of a call tree without their weights: all that stays the same while the metric and the
 * filters change. Slow to make, so the analyzer keeps it. Private to this module. */
#pragma once

#include "analysis/nodes.h"

#define EMBER_WAIT_BLOCK 128
/* Set in node_of_stack where several groups have the stack. */
#define EMBER_SHARED_STACK 0x80000000U

/* Never changes once it is made. */
typedef struct _EmberShape {
  EmberNodeArray array;

  /* Top-down only. Ask ember_shape_find_node(). */
  EmberNodeId *node_of_stack;   /* in the first group that has it, or EMBER_NONE */
  EmberPairIndex shared_stacks; /* (group, stack) to node, for those with EMBER_SHARED_STACK */
  guint32 *group_of_thread;
  guint32 n_series;
  guint8 *kept_stacks; /* by stack; NULL where the transforms keep all */

  /* Top-down only; NULL without waits. */
  gint64 **wait_ends_ns; /* by series, for each EMBER_WAIT_BLOCK waits: when the last is over */
  EmberNodeId *charged_nodes; /* by node: the one that a wait which ends there is charged to */

  /* Inverted only. By top-down node: where the stacks that end there end here, or EMBER_NONE. */
  EmberNodeId *node_of_top_down;
} EmberShape;

/* Where the stack of a sample ends, or EMBER_NONE if a transform leaves it out. */
static inline EmberNodeId
ember_shape_find_node (const EmberShape *shape, const EmberSeries *series, gsize row)
{
  EmberNodeId node = shape->node_of_stack[series->stack[row]];

  if (G_LIKELY (node < EMBER_SHARED_STACK || node == EMBER_NONE))
    return node;
  return ember_pair_index_probe (&shape->shared_stacks, shape->group_of_thread[series->thread[row]],
                                 series->stack[row])
             ->id_plus_one -
         1;
}

/* Both return NULL when cancelled. */
EmberShape *ember_shape_new_top_down (const EmberProfile *profile, const EmberQuery *query,
                                      GCancellable *cancellable);
EmberShape *ember_shape_new_inverted (const EmberProfile *profile, const EmberShape *top_down,
                                      GCancellable *cancellable);

/* That of tree->top_down. */
const EmberShape *ember_call_tree_get_shape (const EmberCallTree *tree);

/* Whether the trees of two queries have the same nodes. */
gboolean ember_shape_is_shared (const EmberQuery *a, const EmberQuery *b);

/* For those who make shapes: one with only a root, and by node the place of its name among all
 * @n_ranks names. Free those with g_free(). */
EmberShape *ember_shape_new (void);
guint32 *ember_shape_rank_nodes (const EmberShape *shape, const EmberProfile *profile,
                                 guint32 *n_ranks);

EmberShape *ember_shape_ref (EmberShape *shape);
void ember_shape_unref (EmberShape *shape);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberShape, ember_shape_unref)
