/* The transforms, each a pass that makes a new table of paths and says where each old path went. */
#include "analysis/call-paths.h"

typedef struct {
  const EmberProfile *profile;
  const EmberCallPaths *old;
  const guint8 *targets; /* by function */
  EmberNodeArray paths;
  EmberPairIndex index;
  EmberNodeId *moved; /* by old path: the new one, the root if nothing is left, or EMBER_NONE */
} Pass;

static EmberFunctionId
get_function (const Pass *pass, const EmberNode *node)
{
  return pass->old->detail == EMBER_PATHS_OF_LOCATIONS
             ? pass->profile->names->locations[node->subject].function
             : node->subject;
}

static gboolean
is_target (const Pass *pass, const EmberNode *node)
{
  return node->kind == EMBER_NODE_FUNCTION && pass->targets[get_function (pass, node)];
}

static gboolean
is_cut (const Pass *pass, const EmberNode *node)
{
  EmberModuleId module = pass->profile->names->functions[get_function (pass, node)].module;

  return pass->profile->modules[module].kind == EMBER_MODULE_TRUNCATED;
}

static EmberNodeId
keep (Pass *pass, EmberNodeId parent, const EmberNode *node)
{
  return ember_node_array_add_call (&pass->paths, &pass->index, parent, node->subject,
                                    node->inlined);
}

/* @outermost is the first call of the path that ends in @node. */
static EmberNodeId
move_path (Pass *pass, EmberTransformKind kind, const EmberNode *node, const EmberNode *outermost)
{
  EmberNodeId parent = pass->moved[node->parent];
  gboolean hit = is_target (pass, node);

  switch (kind) {
  case EMBER_TRANSFORM_FOCUS:
    if (parent != EMBER_NONE)
      return keep (pass, parent, node);
    if (!hit)
      return EMBER_NONE;
    if (node != outermost && is_cut (pass, outermost))
      return keep (pass, keep (pass, EMBER_ROOT_NODE, outermost), node);
    return keep (pass, EMBER_ROOT_NODE, node);
  case EMBER_TRANSFORM_DROP:
    return hit || parent == EMBER_NONE ? EMBER_NONE : keep (pass, parent, node);
  case EMBER_TRANSFORM_COLLAPSE:
    return hit && is_target (pass, &pass->old->paths.nodes[node->parent])
               ? parent
               : keep (pass, parent, node);
  default:
    return hit && !is_cut (pass, node) ? parent : keep (pass, parent, node);
  }
}

static gboolean
move_paths (Pass *pass, EmberTransformKind kind, GCancellable *cancellable)
{
  const EmberNodeArray *old = &pass->old->paths;
  g_autofree EmberNodeId *outermost = g_new0 (EmberNodeId, old->len);

  pass->moved[EMBER_ROOT_NODE] = kind == EMBER_TRANSFORM_FOCUS ? EMBER_NONE : EMBER_ROOT_NODE;
  for (EmberNodeId id = 1; id < old->len; id++) {
    const EmberNode *node = &old->nodes[id];

    if (ember_cancelled_at (id, cancellable))
      return FALSE;
    outermost[id] = node->parent == EMBER_ROOT_NODE ? id : outermost[node->parent];
    pass->moved[id] = move_path (pass, kind, node, &old->nodes[outermost[id]]);
  }

  /* Weight at the root would be in the total and in no function. */
  for (EmberNodeId id = 1; id < old->len; id++)
    if (pass->moved[id] == EMBER_ROOT_NODE)
      pass->moved[id] = keep (pass, EMBER_ROOT_NODE, &old->nodes[outermost[id]]);
  return TRUE;
}

/* Depth first, with the folded path of the moment in an array by depth. Going into a call writes
 * one place of it and coming out restores that, so a step takes the same time at any depth. */
static gboolean
fold_recursion (Pass *pass, EmberNodeArray *old, GCancellable *cancellable)
{
  const EmberNames *names = pass->profile->names;
  g_autofree EmberNodeId *path = g_new0 (EmberNodeId, (gsize) names->n_functions + 1);
  g_autofree guint32 *depth_of_function = g_new0 (guint32, (gsize) names->n_functions + 1);
  g_autofree struct Undo {
    EmberNodeId path;
    guint32 depth;
  } *undo = g_new0 (struct Undo, old->len);
  gsize step = 0;

  ember_node_array_link (old, NULL, 0,
                         pass->old->detail == EMBER_PATHS_OF_LOCATIONS
                             ? names->chain_start[names->n_frames]
                             : names->n_functions);
  for (EmberNodeWalk walk = { .nodes = old->nodes }; ember_node_walk_next (&walk);) {
    const EmberNode *node = &old->nodes[walk.node];
    EmberFunctionId function = get_function (pass, node);
    guint32 depth = depth_of_function[function];

    if (ember_cancelled_at (step++, cancellable))
      return FALSE;
    if (walk.leaving) {
      path[depth] = undo[walk.node].path;
      depth_of_function[function] = undo[walk.node].depth;
      continue;
    }

    guint32 length = pass->paths.nodes[pass->moved[node->parent]].depth;
    if (depth == 0 || depth > length ||
        get_function (pass, &pass->paths.nodes[path[depth]]) != function)
      depth = length + 1;
    undo[walk.node] = (struct Undo){ path[depth], depth_of_function[function] };
    depth_of_function[function] = depth;
    /* The inner call takes the outer one's place, because its line is the one that is running. */
    path[depth] = pass->moved[walk.node] = keep (pass, path[depth - 1], node);
  }
  return TRUE;
}

gboolean
ember_call_paths_transform (EmberCallPaths *paths, const EmberProfile *profile,
                            const EmberTransform *transform, GCancellable *cancellable)
{
  g_autofree guint8 *targets = ember_transform_find_targets (transform, profile);
  g_autofree EmberNodeId *moved = g_new0 (EmberNodeId, paths->paths.len);
  Pass pass = { .profile = profile, .old = paths, .targets = targets, .moved = moved };

  ember_node_array_init (&pass.paths);
  ember_node_array_reserve (&pass.paths, paths->paths.len);
  gboolean done = transform->kind == EMBER_TRANSFORM_FOLD_RECURSION
                      ? fold_recursion (&pass, &paths->paths, cancellable)
                      : move_paths (&pass, transform->kind, cancellable);

  for (EmberStackId id = 0; id < profile->n_stacks; id++)
    if (paths->path_of_stack[id] != EMBER_NONE)
      paths->path_of_stack[id] = moved[paths->path_of_stack[id]];
  ember_pair_index_clear (&pass.index);
  ember_node_array_clear (&paths->paths);
  paths->paths = pass.paths;
  return done;
}
