/* A profile's stacks as paths, after a query's transforms. Inlined calls are spelt out. Private to
 * this module.
 *
 * Trees are made from this table and never from the stacks, so each transform is one pass from one
 * such table to another. */
#pragma once

#include "analysis/nodes.h"

typedef enum {
  /* A subject is an EmberFunctionId: stacks that differ only in their addresses are one. */
  EMBER_PATHS_OF_FUNCTIONS,
  /* A subject is a place in names->locations, so it has a line and belongs to one frame. */
  EMBER_PATHS_OF_LOCATIONS,
} EmberPathDetail;

typedef struct {
  EmberPathDetail detail;
  EmberNodeArray paths;       /* not linked; some may belong to no stack */
  EmberNodeId *path_of_stack; /* never the root; EMBER_NONE where a transform leaves it out */
} EmberCallPaths;

/* Returns FALSE when cancelled. Either way @paths needs clearing. */
gboolean ember_call_paths_init (EmberCallPaths *paths, const EmberProfile *profile,
                                const EmberQuery *query, EmberPathDetail detail,
                                GCancellable *cancellable);
void ember_call_paths_clear (EmberCallPaths *paths);

/* Returns FALSE when cancelled. */
gboolean ember_call_paths_transform (EmberCallPaths *paths, const EmberProfile *profile,
                                     const EmberTransform *transform, GCancellable *cancellable);

/* By EmberStackId: whether it has a path. Free it with g_free(). */
guint8 *ember_call_paths_flag_kept (const EmberCallPaths *paths, const EmberProfile *profile);

/* By path, for the query of @tree: the self cost to show, as in tree->charged, and in @ending the
 * weight of the stacks that end there. Free both with g_free(). */
guint64 *ember_call_paths_weigh (const EmberCallPaths *paths, const EmberCallTree *tree,
                                 guint64 **ending);

/* For long loops: looks at @cancellable only now and then. */
static inline gboolean
ember_cancelled_at (gsize step, GCancellable *cancellable)
{
  return step % 16384 == 0 && g_cancellable_is_cancelled (cancellable);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (EmberCallPaths, ember_call_paths_clear)
