/* Finding nodes: those of a function, and those of one call tree in another, which is how a zoom
 * or an expansion outlives new samples and new names. */
#pragma once

#include "analysis/call-tree.h"

/* NULL for the root, a process or a thread. */
const EmberFunction *ember_node_get_function (const EmberCallTree *tree, EmberNodeId node);
/* EMBER_NONE for those. */
EmberFunctionId ember_node_get_function_id (const EmberCallTree *tree, EmberNodeId node);
EmberOrigin ember_function_get_origin (const EmberProfile *profile, const EmberFunction *function);

/* The child of @parent in @to that is named as @node is in @from, or EMBER_NONE. */
EmberNodeId ember_node_match_child (const EmberCallTree *from, EmberNodeId node,
                                    const EmberCallTree *to, EmberNodeId parent);

/* The node of @to that is as far along the path to @node in @from as @to goes. */
EmberNodeId ember_node_match (const EmberCallTree *from, EmberNodeId node, const EmberCallTree *to);
/* EMBER_NONE unless @to has the whole path. @node may be EMBER_NONE, and then @from NULL. */
EmberNodeId ember_node_match_exactly (const EmberCallTree *from, EmberNodeId node,
                                      const EmberCallTree *to);
