#include "analysis/call-paths.h"

#include "analysis/large.h"
#include "analysis/samples.h"
#include "analysis/waits/roles.h"

gboolean
ember_call_paths_init (EmberCallPaths *paths, const EmberProfile *profile, const EmberQuery *query,
                       EmberPathDetail detail, GCancellable *cancellable)
{
  g_auto (EmberPairIndex) index = { 0 };

  paths->detail = detail;
  ember_node_array_init (&paths->paths);
  ember_node_array_reserve (&paths->paths, (gsize) 2 * profile->n_stacks);
  paths->path_of_stack = ember_large_new (EmberNodeId, profile->n_stacks);

  for (EmberStackId id = 0; id < profile->n_stacks; id++) {
    const EmberStack *stack = &profile->stacks[id];
    EmberNodeId path =
        stack->parent == EMBER_NONE ? EMBER_ROOT_NODE : paths->path_of_stack[stack->parent];
    guint32 length;
    const EmberLocation *chain = ember_names_get_chain (profile->names, stack->frame, &length);

    if (ember_cancelled_at (id, cancellable))
      return FALSE;
    for (guint32 i = 0; i < length; i++) {
      if (detail == EMBER_PATHS_OF_FUNCTIONS) {
        path = ember_node_array_add_call (&paths->paths, &index, path, chain[i].function, i > 0);
      } else {
        path = ember_node_array_add (&paths->paths, path, EMBER_NODE_FUNCTION,
                                     profile->names->chain_start[stack->frame] + i);
        paths->paths.nodes[path].inlined = i > 0;
      }
    }
    paths->path_of_stack[id] = path;
  }

  for (guint i = 0; i < query->n_transforms; i++)
    if (!ember_call_paths_transform (paths, profile, &query->transforms[i], cancellable))
      return FALSE;
  return TRUE;
}

guint8 *
ember_call_paths_flag_kept (const EmberCallPaths *paths, const EmberProfile *profile)
{
  guint8 *kept = g_new0 (guint8, MAX (profile->n_stacks, 1));

  for (EmberStackId id = 0; id < profile->n_stacks; id++)
    kept[id] = paths->path_of_stack[id] != EMBER_NONE;
  return kept;
}

guint64 *
ember_call_paths_weigh (const EmberCallPaths *paths, const EmberCallTree *tree, guint64 **ending)
{
  g_autofree EmberSum *sums = ember_call_tree_sum_by_stack (tree);
  g_autofree guint64 *waits = ember_call_tree_weigh_waits_by_stack (tree);
  g_autofree EmberNodeId *charged_paths =
      waits != NULL ? ember_find_charged_nodes (tree->profile, paths->paths.nodes, paths->paths.len,
                                                paths->detail == EMBER_PATHS_OF_LOCATIONS)
                    : NULL;
  guint64 *charged = ember_large_new0 (guint64, paths->paths.len);

  *ending = ember_large_new0 (guint64, paths->paths.len);
  for (EmberStackId id = 0; id < tree->profile->n_stacks; id++) {
    EmberNodeId path = paths->path_of_stack[id];

    if (sums[id].weight == 0)
      continue;
    (*ending)[path] += sums[id].weight;
    charged[path] += sums[id].weight;
    if (waits != NULL) {
      charged[path] -= waits[id];
      charged[charged_paths[path]] += waits[id];
    }
  }
  return charged;
}

void
ember_call_paths_clear (EmberCallPaths *paths)
{
  ember_node_array_clear (&paths->paths);
  g_clear_pointer (&paths->path_of_stack, g_free);
}
