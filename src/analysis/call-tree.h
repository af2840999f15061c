/* The call tree of a query, from which the flame graph, tables and inspector all derive. */
#pragma once

#include <gio/gio.h>

#include "analysis/query.h"
#include "analysis/waits/kinds.h"

/* Answers queries on one frozen, named profile, and keeps what the next query can use again.
 * Any thread may use it, several at once. */
typedef struct _EmberAnalyzer EmberAnalyzer;

EmberAnalyzer *ember_analyzer_new (EmberProfile *profile);
EmberAnalyzer *ember_analyzer_ref (EmberAnalyzer *analyzer);
void ember_analyzer_unref (EmberAnalyzer *analyzer);
EmberProfile *ember_analyzer_get_profile (EmberAnalyzer *analyzer);
/* Made at the first call. NULL if the profile has no waits. */
EmberWaitKinds *ember_analyzer_get_wait_kinds (EmberAnalyzer *analyzer);

typedef guint32 EmberNodeId;
#define EMBER_ROOT_NODE 0

typedef enum {
  EMBER_NODE_ROOT,
  EMBER_NODE_PROCESS,  /* subject: the first EmberProcessId of that name */
  EMBER_NODE_THREAD,   /* subject: an EmberThreadId */
  EMBER_NODE_FUNCTION, /* subject: an EmberFunctionId */
  EMBER_NODE_ELIDED,   /* no subject: the callers that a huge inverted tree has no room for */
} EmberNodeKind;

typedef struct {
  EmberNodeId parent;      /* less than this node's id; EMBER_NONE at the root */
  EmberNodeId first_child; /* children are in order of name, so that ranges do not shuffle them */
  EmberNodeId next_sibling;
  guint32 subject;
  guint32 depth;    /* 0 at the root */
  guint8 kind;      /* EmberNodeKind */
  guint8 inlined;   /* every call here was inlined */
  guint8 recursive; /* an ancestor is the same function */
} EmberNode;

/* Never changes, and any thread may read it. Trees whose queries differ only in metric and
 * filters share their nodes, so a node id keeps its meaning while a range is dragged. Hence a node
 * may have a total of 0: views leave those out. */
typedef struct _EmberCallTree {
  EmberProfile *profile;
  EmberQuery *query;
  EmberWaitKinds *wait_kinds; /* of the profile; NULL if it has no waits */
  const EmberNode *nodes;
  guint32 n_nodes;
  guint64 *self; /* by node; in an inverted tree, only the first function of each branch has any */
  guint64 *total;
  /* The self cost to show. It is @self, which is where stacks end, except that a wait is charged to
   * the function that waited (see ember_wait_kinds_get_function()): all end in the scheduler. */
  guint64 *charged;

  /* By node, in a top-down tree that has waits; or else NULL. */
  guint64 *waited;    /* the part of the total that is waits */
  guint64 *runnable;  /* the part of that which is for a CPU */
  guint8 *main_kinds; /* the EmberWaitKind, if one charged here is most of the total; else
                         N_WAIT_KINDS */
  GArray *charges;    /* private */

  guint64 n_samples;      /* that passed the query */
  guint64 n_waits;        /* the part of those that are waits */
  guint64 profile_weight; /* of the metric in the whole profile: the denominator of the query */
  const struct _EmberCallTree *top_down; /* the same samples, not inverted: this tree or another */
} EmberCallTree;

/* Returns NULL only when cancelled. */
EmberCallTree *ember_analyzer_build_tree (EmberAnalyzer *analyzer, EmberQuery *query,
                                          GCancellable *cancellable);
EmberCallTree *ember_call_tree_ref (EmberCallTree *tree);
void ember_call_tree_unref (EmberCallTree *tree);

/* Replaces *@tree, unless it is NULL, by one with the same profile, query and total but no node
 * other than the root: for those who keep it only for these, and would keep its weights alive. */
void ember_call_tree_strip (EmberCallTree **tree);

/* From two trees that share their nodes, one in which each stack has the larger of its two weights.
 * No samples stand behind it, so it is only for laying out. */
EmberCallTree *ember_call_tree_new_envelope (const EmberCallTree *a, const EmberCallTree *b);

/* The name of the node's function, thread or process; "All" for the root. */
const char *ember_call_tree_get_name (const EmberCallTree *tree, EmberNodeId node);

/* The EmberNodeIds of the children that have weight, heaviest first. */
GArray *ember_call_tree_get_children (const EmberCallTree *tree, EmberNodeId node);

/* The node at which the stack of a sample ends, whatever the filters; EMBER_NONE where a transform
 * leaves it out. A sample walk gives no such rows, and is quicker for many. */
EmberNodeId ember_call_tree_get_sample_node (const EmberCallTree *tree, EmberSeriesId series,
                                             gsize row);

/* By EmberStackId: whether the transforms keep it. NULL where they keep all. */
const guint8 *ember_call_tree_get_kept_stacks (const EmberCallTree *tree);

/* By node of tree->top_down: whether it or an ancestor is one of @functions, which holds a flag for
 * each EmberFunctionId. Free it with g_free(). */
guint8 *ember_call_tree_mark_below (const EmberCallTree *tree, const guint8 *functions);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberAnalyzer, ember_analyzer_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberCallTree, ember_call_tree_unref)
