/* Which function of a stack a person would say that it is "in". Private to this module. */
#pragma once

#include "analysis/call-tree.h"

/* How much a function's name tells of where a thread is, from least to most. */
typedef enum {
  EMBER_ROLE_NOTHING,
  EMBER_ROLE_KERNEL,
  EMBER_ROLE_UNNAMED_LIBRARY,
  EMBER_ROLE_UNNAMED_OWN,
  EMBER_ROLE_RUNTIME,
  EMBER_ROLE_RUNTIME_WAIT, /* one that is known to wait: read, pthread_mutex_lock */
  EMBER_ROLE_LIBRARY,
  EMBER_ROLE_OWN,
} EmberRole;

typedef struct {
  guint8 role;
  guint8 clue; /* as in known-functions.h */
} EmberFunctionRole;

/* By EmberFunctionId. Free it with g_free(). */
EmberFunctionRole *ember_find_roles (const EmberProfile *profile);

/* Going from the root inwards: whether @callee takes over from @chosen, which may be EMBER_NONE. */
static inline gboolean
ember_roles_prefer (const EmberFunctionRole *roles, EmberFunctionId chosen, EmberFunctionId callee)
{
  return chosen == EMBER_NONE || roles[callee].role == EMBER_ROLE_UNNAMED_OWN ||
         roles[callee].role >= roles[chosen].role;
}

/* By node: that node or the ancestor to which a wait that ends there is charged. Subjects are
 * functions, or with @of_locations places in names->locations. Free it with g_free(). */
EmberNodeId *ember_find_charged_nodes (const EmberProfile *profile, const EmberNode *nodes,
                                       guint32 n_nodes, gboolean of_locations);
/* Likewise by stack. */
EmberStackId *ember_find_charged_stacks (const EmberProfile *profile);
