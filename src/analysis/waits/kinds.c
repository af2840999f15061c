#include "analysis/waits/kinds.h"

#include <glib/gi18n.h>

#include "analysis/waits/known-functions.h"
#include "analysis/waits/roles.h"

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

/* What is known of a stack so far, going inwards. */
typedef struct {
  EmberWaitKind kind;
  guint flags;
} Verdict;

static Verdict
follow_clue (Verdict verdict, EmberFunctionRole function)
{
  /* What called the program back, such as a signal's handler, says nothing of what it does now. */
  if (function.role == EMBER_ROLE_OWN)
    return (Verdict){ EMBER_WAIT_KIND_UNKNOWN, 0 };

  switch (function.clue) {
  case EMBER_WAIT_KIND_UNKNOWN:
  case EMBER_CLUE_SCHEDULER:
    return verdict;
  case EMBER_CLUE_EXIT:
    return (Verdict){ EMBER_WAIT_KIND_UNKNOWN, verdict.flags | EMBER_STACK_EXITS };
  case EMBER_CLUE_SEND:
    return (Verdict){ verdict.kind, verdict.flags | EMBER_STACK_SENDS };
  case EMBER_CLUE_INTERRUPTED:
    return (Verdict){ verdict.kind, verdict.flags | EMBER_STACK_IS_INTERRUPTED };
  case EMBER_CLUE_FUTEX:
    if (verdict.kind == EMBER_WAIT_KIND_LOCK || verdict.kind == EMBER_WAIT_KIND_CONDITION ||
        verdict.kind == EMBER_WAIT_KIND_JOIN)
      return verdict;
    return (Verdict){ EMBER_WAIT_KIND_LOCK, verdict.flags | EMBER_STACK_IS_BARE_FUTEX };
  case EMBER_WAIT_KIND_IO:
    return verdict.kind != EMBER_WAIT_KIND_UNKNOWN ? verdict
                                                   : (Verdict){ EMBER_WAIT_KIND_IO, verdict.flags };
  default:
    return (Verdict){ function.clue, verdict.flags & ~(guint) EMBER_STACK_IS_BARE_FUTEX };
  }
}

static void
classify_stack (EmberWaitKinds *kinds, const EmberFunctionRole *roles, EmberStackId id)
{
  const EmberStack *stack = &kinds->profile->stacks[id];
  Verdict verdict = { EMBER_WAIT_KIND_UNKNOWN, 0 };
  EmberFunctionId chosen = EMBER_NONE;
  guint32 length;
  const EmberLocation *chain = ember_names_get_chain (kinds->profile->names, stack->frame, &length);

  if (stack->parent != EMBER_NONE) {
    verdict = (Verdict){ kinds->kind_of_stack[stack->parent], kinds->stack_flags[stack->parent] };
    chosen = kinds->function_of_stack[stack->parent];
  }
  for (guint32 i = 0; i < length; i++) {
    verdict = follow_clue (verdict, roles[chain[i].function]);
    if (ember_roles_prefer (roles, chosen, chain[i].function))
      chosen = chain[i].function;
  }
  kinds->kind_of_stack[id] = (guint8) verdict.kind;
  kinds->stack_flags[id] = (guint8) verdict.flags;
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
  kinds->stack_flags = g_new0 (guint8, profile->n_stacks);
  kinds->function_of_stack = g_new0 (EmberFunctionId, profile->n_stacks);

  g_autofree EmberFunctionRole *roles = ember_find_roles (profile);
  for (EmberStackId id = 0; id < profile->n_stacks; id++)
    classify_stack (kinds, roles, id);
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
  g_free (kinds->stack_flags);
  g_free (kinds->function_of_stack);
  ember_profile_unref (kinds->profile);
}

void
ember_wait_kinds_unref (EmberWaitKinds *kinds)
{
  g_atomic_rc_box_release_full (kinds, kinds_clear);
}
