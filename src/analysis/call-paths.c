#include "analysis/call-paths.h"

gboolean
ember_call_paths_init (EmberCallPaths *paths, const EmberProfile *profile,
                       GCancellable *cancellable)
{
  g_auto (EmberPairIndex) index = { 0 };

  ember_node_array_init (&paths->paths);
  paths->path_of_stack = g_new (EmberNodeId, profile->n_stacks);

  for (EmberStackId id = 0; id < profile->n_stacks; id++) {
    const EmberStack *stack = &profile->stacks[id];
    EmberNodeId path =
        stack->parent == EMBER_NONE ? EMBER_ROOT_NODE : paths->path_of_stack[stack->parent];
    guint32 length;
    const EmberLocation *chain = ember_names_get_chain (profile->names, stack->frame, &length);

    if (ember_cancelled_at (id, cancellable))
      return FALSE;
    for (guint32 i = 0; i < length; i++)
      path = ember_node_array_add_call (&paths->paths, &index, path, chain[i].function, i > 0);
    paths->path_of_stack[id] = path;
  }
  return TRUE;
}

void
ember_call_paths_clear (EmberCallPaths *paths)
{
  ember_node_array_clear (&paths->paths);
  g_clear_pointer (&paths->path_of_stack, g_free);
}
