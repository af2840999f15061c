#include "analysis/waits/kinds.h"

#include <glib/gi18n.h>

#include "analysis/transform.h"
#include "analysis/waits/known-functions.h"

static const struct {
  const char *name;
  const char *title;
} words[EMBER_N_WAIT_KINDS] = {
  [EMBER_WAIT_KIND_UNKNOWN] = { "unknown", NC_ ("kind of wait", "Blocked") },
  [EMBER_WAIT_KIND_RUNNABLE] = { "runnable", NC_ ("kind of wait", "Runnable") },
  [EMBER_WAIT_KIND_LOCK] = { "lock", NC_ ("kind of wait", "Lock") },
  [EMBER_WAIT_KIND_CONDITION] = { "condition", NC_ ("kind of wait", "Condition") },
  [EMBER_WAIT_KIND_JOIN] = { "join", NC_ ("kind of wait", "Join") },
  [EMBER_WAIT_KIND_CHILD] = { "child", NC_ ("kind of wait", "Child process") },
  [EMBER_WAIT_KIND_SLEEP] = { "sleep", NC_ ("kind of wait", "Sleep") },
  [EMBER_WAIT_KIND_DISK] = { "disk", NC_ ("kind of wait", "Disk") },
  [EMBER_WAIT_KIND_POLL] = { "poll", NC_ ("kind of wait", "Poll or network") },
  [EMBER_WAIT_KIND_PIPE] = { "pipe", NC_ ("kind of wait", "Pipe") },
  [EMBER_WAIT_KIND_TERMINAL] = { "terminal", NC_ ("kind of wait", "Terminal") },
  [EMBER_WAIT_KIND_SIGNAL] = { "signal", NC_ ("kind of wait", "Signal") },
  [EMBER_WAIT_KIND_STOPPED] = { "stopped", NC_ ("kind of wait", "Stopped") },
  [EMBER_WAIT_KIND_IO] = { "io", NC_ ("kind of wait", "Read or write") },
};

const char *
ember_wait_kind_get_name (EmberWaitKind kind)
{
  return words[kind].name;
}

const char *
ember_wait_kind_get_title (EmberWaitKind kind)
{
  return g_dpgettext2 (NULL, "kind of wait", words[kind].title);
}

/* How much a function's name tells of where a thread is, from least to most. */
typedef enum {
  ROLE_NOTHING,
  ROLE_KERNEL,
  ROLE_UNNAMED_LIBRARY,
  ROLE_UNNAMED_OWN,
  ROLE_RUNTIME,
  ROLE_RUNTIME_WAIT, /* one that is known to wait: read, pthread_mutex_lock */
  ROLE_LIBRARY,
  ROLE_OWN,
} Role;

gboolean
ember_wait_kinds_prefers (const EmberWaitKinds *kinds, EmberFunctionId chosen,
                          EmberFunctionId callee)
{
  Role role = kinds->role_of_function[callee];

  return chosen == EMBER_NONE || role == ROLE_UNNAMED_OWN ||
         role >= kinds->role_of_function[chosen];
}

static Role
find_user_role (const EmberFunction *function, gboolean foreign, guint clue)
{
  if ((function->flags & EMBER_FUNCTION_UNNAMED) != 0)
    return foreign ? ROLE_UNNAMED_LIBRARY : ROLE_UNNAMED_OWN;

  gboolean of_runtime =
      ember_is_runtime_module (function->module_name) || ember_is_runtime_function (function->name);
  /* A static program has its C library within it, but without debug information. */
  if (clue != EMBER_WAIT_KIND_UNKNOWN && (of_runtime || foreign || function->file == EMBER_NONE))
    return clue == EMBER_CLUE_FUTEX ? ROLE_RUNTIME : ROLE_RUNTIME_WAIT;
  if (of_runtime)
    return ROLE_RUNTIME;
  return foreign ? ROLE_LIBRARY : ROLE_OWN;
}

/* Returns the clues, by function. */
static guint8 *
classify_functions (EmberWaitKinds *kinds)
{
  const EmberProfile *profile = kinds->profile;
  const EmberNames *names = profile->names;
  g_autofree guint8 *foreign =
      ember_transform_find_targets (&(EmberTransform){ .kind = EMBER_TRANSFORM_OWN_CODE }, profile);
  guint8 *clues = g_new0 (guint8, MAX (names->n_functions, 1));

  kinds->role_of_function = g_new0 (guint8, names->n_functions);
  for (EmberFunctionId id = 0; id < names->n_functions; id++) {
    const EmberFunction *function = &names->functions[id];
    EmberOrigin origin = ember_module_get_origin (&profile->modules[function->module]);
    guint clue = EMBER_WAIT_KIND_UNKNOWN;
    Role role = ROLE_NOTHING;

    if (origin == EMBER_ORIGIN_KERNEL) {
      clue = ember_look_up_kernel_function (function->name);
      role = clue == EMBER_CLUE_SCHEDULER ? ROLE_NOTHING : ROLE_KERNEL;
    } else if (origin != EMBER_ORIGIN_NONE) {
      clue = ember_look_up_user_function (function->name);
      role = find_user_role (function, foreign[id], clue);
    }
    clues[id] = (guint8) (role == ROLE_OWN ? EMBER_WAIT_KIND_UNKNOWN : clue);
    kinds->role_of_function[id] = (guint8) role;
  }
  return clues;
}

static EmberWaitKind
follow_clue (EmberWaitKind kind, guint clue, Role role)
{
  /* What called the program back, such as a signal's handler, says nothing of what it does now. */
  if (role == ROLE_OWN)
    return EMBER_WAIT_KIND_UNKNOWN;
  if (clue == EMBER_CLUE_FUTEX)
    return kind == EMBER_WAIT_KIND_CONDITION || kind == EMBER_WAIT_KIND_JOIN ? kind
                                                                             : EMBER_WAIT_KIND_LOCK;
  if (clue == EMBER_WAIT_KIND_IO && kind != EMBER_WAIT_KIND_UNKNOWN)
    return kind;
  return clue != EMBER_WAIT_KIND_UNKNOWN && clue < EMBER_N_WAIT_KINDS ? clue : kind;
}

static void
classify_stack (EmberWaitKinds *kinds, const guint8 *clues, EmberStackId id)
{
  const EmberStack *stack = &kinds->profile->stacks[id];
  gboolean root = stack->parent == EMBER_NONE;
  EmberWaitKind kind = root ? EMBER_WAIT_KIND_UNKNOWN : kinds->kind_of_stack[stack->parent];
  EmberFunctionId chosen = root ? EMBER_NONE : kinds->function_of_stack[stack->parent];
  gboolean exits = !root && kinds->stack_exits[stack->parent];
  guint32 length;
  const EmberLocation *chain = ember_names_get_chain (kinds->profile->names, stack->frame, &length);

  for (guint32 i = 0; i < length; i++) {
    EmberFunctionId function = chain[i].function;

    kind = follow_clue (kind, clues[function], kinds->role_of_function[function]);
    exits |= clues[function] == EMBER_CLUE_EXIT;
    if (ember_wait_kinds_prefers (kinds, chosen, function))
      chosen = function;
  }
  kinds->kind_of_stack[id] = (guint8) kind;
  kinds->stack_exits[id] = (guint8) exits;
  kinds->function_of_stack[id] = chosen;
}

EmberWaitKinds *
ember_wait_kinds_new (EmberProfile *profile)
{
  g_return_val_if_fail (profile->names != NULL && profile->waits != EMBER_NONE, NULL);

  EmberWaitKinds *kinds = g_atomic_rc_box_new0 (EmberWaitKinds);
  kinds->profile = ember_profile_ref (profile);
  kinds->waits = &profile->series[profile->waits];
  kinds->kind_of_stack = g_new0 (guint8, profile->n_stacks);
  kinds->stack_exits = g_new0 (guint8, profile->n_stacks);
  kinds->function_of_stack = g_new0 (EmberFunctionId, profile->n_stacks);

  g_autofree guint8 *clues = classify_functions (kinds);
  for (EmberStackId id = 0; id < profile->n_stacks; id++)
    classify_stack (kinds, clues, id);
  return kinds;
}

EmberWaitKinds *
ember_wait_kinds_ref (EmberWaitKinds *kinds)
{
  return g_atomic_rc_box_acquire (kinds);
}

static void
kinds_clear (gpointer data)
{
  EmberWaitKinds *kinds = data;

  g_free (kinds->kind_of_stack);
  g_free (kinds->stack_exits);
  g_free (kinds->function_of_stack);
  g_free (kinds->role_of_function);
  ember_profile_unref (kinds->profile);
}

void
ember_wait_kinds_unref (EmberWaitKinds *kinds)
{
  g_atomic_rc_box_release_full (kinds, kinds_clear);
}
