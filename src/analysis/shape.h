/* The nodes of a call tree without their weights: all that stays the same while the metric and the
 * filters change. Slow to make, so the analyzer keeps it. Private to this module. */
#pragma once

#include "analysis/nodes.h"

#define EMBER_WAIT_BLOCK 128

/* Never changes once it is made. */
typedef struct {
  EmberNodeArray array;

  /* Top-down only. By series, then by row: where the sample's stack ends, or EMBER_NONE. */
  EmberNodeId **node_of_row;
  guint32 n_series;
  guint8 *kept_stacks; /* by stack; NULL where the transforms keep all */

  /* Top-down only; NULL without waits. */
  gint64 **wait_ends_ns; /* by series, for each EMBER_WAIT_BLOCK waits: when the last is over */
  EmberNodeId *charged_nodes; /* by node: the one that a wait which ends there is charged to */

  /* Inverted only. By top-down node: where the stacks that end there end here, or EMBER_NONE. */
  EmberNodeId *node_of_top_down;
} EmberShape;

/* Both return NULL when cancelled. */
EmberShape *ember_shape_new_top_down (const EmberProfile *profile, const EmberQuery *query,
                                      GCancellable *cancellable);
EmberShape *ember_shape_new_inverted (const EmberProfile *profile, const EmberShape *top_down,
                                      GCancellable *cancellable);

/* That of tree->top_down. */
const EmberShape *ember_call_tree_get_shape (const EmberCallTree *tree);

/* Whether the trees of two queries have the same nodes. */
gboolean ember_shape_is_shared (const EmberQuery *a, const EmberQuery *b);

/* For those who make shapes: one with only a root, and the last step, which sorts and links. */
EmberShape *ember_shape_new (void);
void ember_shape_finish (EmberShape *shape, const EmberProfile *profile);

EmberShape *ember_shape_ref (EmberShape *shape);
void ember_shape_unref (EmberShape *shape);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberShape, ember_shape_unref)
