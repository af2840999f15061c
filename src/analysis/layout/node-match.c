#include "analysis/layout/node-match.h"

EmberFunctionId
ember_node_get_function_id (const EmberCallTree *tree, EmberNodeId node)
{
  return tree->nodes[node].kind == EMBER_NODE_FUNCTION ? tree->nodes[node].subject : EMBER_NONE;
}

const EmberFunction *
ember_node_get_function (const EmberCallTree *tree, EmberNodeId node)
{
  EmberFunctionId function = ember_node_get_function_id (tree, node);

  return function != EMBER_NONE ? &tree->profile->names->functions[function] : NULL;
}

EmberOrigin
ember_function_get_origin (const EmberProfile *profile, const EmberFunction *function)
{
  return function != NULL ? ember_module_get_origin (&profile->modules[function->module])
                          : EMBER_ORIGIN_NONE;
}

static gboolean
are_alike (const EmberCallTree *from, EmberNodeId a, const EmberCallTree *to, EmberNodeId b)
{
  if (from->nodes[a].kind != to->nodes[b].kind)
    return FALSE;
  if (from->nodes[a].kind == EMBER_NODE_THREAD)
    return from->nodes[a].subject == to->nodes[b].subject;
  if (!g_str_equal (ember_call_tree_get_name (from, a), ember_call_tree_get_name (to, b)))
    return FALSE;
  return from->nodes[a].kind != EMBER_NODE_FUNCTION ||
         g_strcmp0 (ember_node_get_function (from, a)->module_name,
                    ember_node_get_function (to, b)->module_name) == 0;
}

EmberNodeId
ember_node_match_child (const EmberCallTree *from, EmberNodeId node, const EmberCallTree *to,
                        EmberNodeId parent)
{
  EmberNodeId child = to->nodes[parent].first_child;

  while (child != EMBER_NONE && !are_alike (from, node, to, child))
    child = to->nodes[child].next_sibling;
  return child;
}

EmberNodeId
ember_node_match (const EmberCallTree *from, EmberNodeId node, const EmberCallTree *to)
{
  if (from->nodes == to->nodes)
    return node;
  if (from->query->inverted != to->query->inverted)
    return EMBER_ROOT_NODE;

  guint32 depth = from->nodes[node].depth;
  g_autofree EmberNodeId *path = g_new0 (EmberNodeId, depth + 1);
  for (; node != EMBER_NONE; node = from->nodes[node].parent)
    path[from->nodes[node].depth] = node;

  EmberNodeId match = EMBER_ROOT_NODE;
  for (guint32 i = 1; i <= depth; i++) {
    EmberNodeId child = ember_node_match_child (from, path[i], to, match);
    if (child == EMBER_NONE)
      break;
    match = child;
  }
  return match;
}

EmberNodeId
ember_node_match_exactly (const EmberCallTree *from, EmberNodeId node, const EmberCallTree *to)
{
  if (node == EMBER_NONE)
    return EMBER_NONE;

  EmberNodeId match = ember_node_match (from, node, to);
  return to->nodes[match].depth == from->nodes[node].depth ? match : EMBER_NONE;
}
