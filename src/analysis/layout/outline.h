/* A call tree as the flat list of rows that its expanded nodes show, heaviest sibling first.
 * The root has no row, and neither has a node without weight. */
#pragma once

#include "analysis/call-tree.h"

typedef struct _EmberOutline EmberOutline;

EmberOutline *ember_outline_new (void);
void ember_outline_free (EmberOutline *outline);

/* What was expanded stays so, where @tree has it. A top-down tree starts open along its hot path,
 * and follows that path through newer profiles until something is expanded or collapsed. It opens
 * that path again when a transform rewrites one that was open. */
void ember_outline_set_tree (EmberOutline *outline, EmberCallTree *tree);
EmberCallTree *ember_outline_get_tree (const EmberOutline *outline); /* or NULL */

guint ember_outline_get_n_rows (const EmberOutline *outline);
EmberNodeId ember_outline_get_node (const EmberOutline *outline, guint row);
guint ember_outline_find_row (const EmberOutline *outline, EmberNodeId node); /* or EMBER_NONE */

gboolean ember_outline_can_expand (const EmberOutline *outline, EmberNodeId node);
gboolean ember_outline_is_expanded (const EmberOutline *outline, EmberNodeId node);
void ember_outline_set_expanded (EmberOutline *outline, EmberNodeId node, gboolean expanded);

/* Expands @node, then its heaviest child and so on, while that child holds a tenth of the weight
 * of @node. Returns the last node on that path. */
EmberNodeId ember_outline_expand_hot_path (EmberOutline *outline, EmberNodeId node);

/* Expands the ancestors of @node. */
void ember_outline_reveal (EmberOutline *outline, EmberNodeId node);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberOutline, ember_outline_free)
