#include "analysis/waits/roles.h"

#include "analysis/waits/known-functions.h"

static EmberRole
find_user_role (const EmberFunction *function, gboolean foreign, guint clue)
{
  if ((function->flags & EMBER_FUNCTION_UNNAMED) != 0)
    return foreign ? EMBER_ROLE_UNNAMED_LIBRARY : EMBER_ROLE_UNNAMED_OWN;

  gboolean of_runtime =
      ember_is_runtime_module (function->module_name) || ember_is_runtime_function (function->name);
  /* A static program has its C library within it, but without debug information. */
  if (clue != EMBER_WAIT_KIND_UNKNOWN && (of_runtime || foreign || function->file == EMBER_NONE))
    return clue == EMBER_CLUE_FUTEX ? EMBER_ROLE_RUNTIME : EMBER_ROLE_RUNTIME_WAIT;
  if (of_runtime)
    return EMBER_ROLE_RUNTIME;
  return foreign ? EMBER_ROLE_LIBRARY : EMBER_ROLE_OWN;
}

EmberFunctionRole *
ember_find_roles (const EmberProfile *profile)
{
  const EmberNames *names = profile->names;
  g_autofree guint8 *foreign =
      ember_transform_find_targets (&(EmberTransform){ .kind = EMBER_TRANSFORM_OWN_CODE }, profile);
  EmberFunctionRole *roles = g_new0 (EmberFunctionRole, MAX (names->n_functions, 1));

  for (EmberFunctionId id = 0; id < names->n_functions; id++) {
    const EmberFunction *function = &names->functions[id];
    EmberOrigin origin = ember_module_get_origin (&profile->modules[function->module]);
    guint clue = EMBER_WAIT_KIND_UNKNOWN;
    EmberRole role = EMBER_ROLE_NOTHING;

    if (origin == EMBER_ORIGIN_KERNEL) {
      clue = ember_look_up_kernel_function (function->name);
      role = clue == EMBER_CLUE_SCHEDULER ? EMBER_ROLE_NOTHING : EMBER_ROLE_KERNEL;
    } else if (origin != EMBER_ORIGIN_NONE) {
      clue = ember_look_up_user_function (function->name);
      role = find_user_role (function, foreign[id], clue);
    }
    roles[id] = (EmberFunctionRole){ (guint8) role, (guint8) clue };
  }
  return roles;
}

EmberNodeId *
ember_find_charged_nodes (const EmberProfile *profile, const EmberNode *nodes, guint32 n_nodes,
                          gboolean of_locations)
{
  g_autofree EmberFunctionRole *roles = ember_find_roles (profile);
  g_autofree EmberFunctionId *chosen = g_new0 (EmberFunctionId, n_nodes);
  EmberNodeId *charged = g_new0 (EmberNodeId, n_nodes);

  for (EmberNodeId id = 0; id < n_nodes; id++) {
    const EmberNode *node = &nodes[id];

    charged[id] = id;
    chosen[id] = EMBER_NONE;
    if (node->kind != EMBER_NODE_FUNCTION)
      continue;
    chosen[id] = of_locations ? profile->names->locations[node->subject].function : node->subject;
    if (!ember_roles_prefer (roles, chosen[node->parent], chosen[id])) {
      charged[id] = charged[node->parent];
      chosen[id] = chosen[node->parent];
    }
  }
  return charged;
}

EmberStackId *
ember_find_charged_stacks (const EmberProfile *profile)
{
  g_autofree EmberFunctionRole *roles = ember_find_roles (profile);
  g_autofree EmberFunctionId *chosen = g_new0 (EmberFunctionId, profile->n_stacks);
  EmberStackId *charged = g_new0 (EmberStackId, profile->n_stacks);

  for (EmberStackId id = 0; id < profile->n_stacks; id++) {
    EmberStackId parent = profile->stacks[id].parent;
    guint32 length;
    const EmberLocation *chain =
        ember_names_get_chain (profile->names, profile->stacks[id].frame, &length);

    charged[id] = parent != EMBER_NONE ? charged[parent] : id;
    chosen[id] = parent != EMBER_NONE ? chosen[parent] : EMBER_NONE;
    for (guint32 i = 0; i < length; i++) {
      if (ember_roles_prefer (roles, chosen[id], chain[i].function)) {
        charged[id] = id;
        chosen[id] = chain[i].function;
      }
    }
  }
  return charged;
}
