/* Building and walking an array of EmberNodes. Nothing here recurses. */
#pragma once

#include "analysis/call-tree.h"
#include "profile/pair-index.h"

typedef struct {
  EmberNode *nodes;
  guint32 len;
  gsize capacity;
} EmberNodeArray;

/* Starts with the root. */
void ember_node_array_init (EmberNodeArray *array);
void ember_node_array_clear (EmberNodeArray *array);
/* Room for @n more. What stays unused costs no memory. */
void ember_node_array_reserve (EmberNodeArray *array, gsize n);

/* May move the nodes. A new node is linked to its parent, but not yet its parent to it. */
EmberNodeId ember_node_array_add (EmberNodeArray *array, EmberNodeId parent, EmberNodeKind kind,
                                  guint32 subject);

/* The child of @parent for the function @subject, which @index remembers; added if it is new. It
 * stays inlined for as long as every call says so. Not for an array that has been linked. */
EmberNodeId ember_node_array_add_call (EmberNodeArray *array, EmberPairIndex *index,
                                       EmberNodeId parent, guint32 subject, gboolean inlined);

/* Fills in children, siblings and recursion. Siblings go by @ranks, which holds a number below
 * @n_ranks for each node, or by id if that is NULL. Functions' subjects are below @n_subjects. */
void ember_node_array_link (EmberNodeArray *array, const guint32 *ranks, guint32 n_ranks,
                            guint32 n_subjects);

/* Likewise, and numbers the nodes in the order of a walk, which then goes straight through memory.
 * Returns the new ids by the old. Free them with g_free(). */
EmberNodeId *ember_node_array_link_in_order (EmberNodeArray *array, const guint32 *ranks,
                                             guint32 n_ranks, guint32 n_subjects);

/* Adds each node's value to all its ancestors'. */
void ember_nodes_add_up (const EmberNode *nodes, guint32 n_nodes, guint64 *values);

/* A depth-first walk that stops at each node below the root twice, going in and coming out:
 *
 *   for (EmberNodeWalk walk = { .nodes = tree->nodes, .total = tree->total }; ember_node_walk_next
 * (&walk);) */
typedef struct {
  const EmberNode *nodes;
  const guint64 *total; /* nodes that have 0 here are left out; may be NULL */
  EmberNodeId node;
  gboolean leaving;
} EmberNodeWalk;

static inline gboolean
ember_node_walk_next (EmberNodeWalk *walk)
{
  const EmberNode *node = &walk->nodes[walk->node];
  EmberNodeId next = walk->leaving ? node->next_sibling : node->first_child;

  while (next != EMBER_NONE && walk->total != NULL && walk->total[next] == 0)
    next = walk->nodes[next].next_sibling;

  if (next != EMBER_NONE)
    walk->node = next;
  else if (walk->leaving)
    walk->node = node->parent;
  walk->leaving = next == EMBER_NONE;
  return walk->node != EMBER_ROOT_NODE;
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (EmberNodeArray, ember_node_array_clear)
