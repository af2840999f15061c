/* A profile's stacks as paths of functions: inlined calls are spelt out, and stacks that differ
 * only in their addresses are one. Private to this module.
 *
 * Trees are made from this table and never from the stacks, so whatever rewrites stacks is one pass
 * from one such table to another. */
#pragma once

#include "analysis/nodes.h"

typedef struct {
  EmberNodeArray paths; /* not linked */
  EmberNodeId *path_of_stack;
} EmberCallPaths;

/* Returns FALSE when cancelled. Either way @paths needs clearing. */
gboolean ember_call_paths_init (EmberCallPaths *paths, const EmberProfile *profile,
                                GCancellable *cancellable);
void ember_call_paths_clear (EmberCallPaths *paths);

/* For long loops: looks at @cancellable only now and then. */
static inline gboolean
ember_cancelled_at (gsize step, GCancellable *cancellable)
{
  return step % 16384 == 0 && g_cancellable_is_cancelled (cancellable);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (EmberCallPaths, ember_call_paths_clear)
