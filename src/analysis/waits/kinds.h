/* What a wait was for, and in which function, as far as its stack tells. */
#pragma once

#include "profile/profile.h"

typedef enum {
  EMBER_WAIT_KIND_UNKNOWN,
  EMBER_WAIT_KIND_RUNNABLE,  /* for a CPU: preempted, or woken and not yet running */
  EMBER_WAIT_KIND_LOCK,      /* also a futex whose use is not known, and a lock on a file */
  EMBER_WAIT_KIND_CONDITION, /* a condition variable, semaphore or barrier; a parked thread */
  EMBER_WAIT_KIND_JOIN,      /* for another thread to end */
  EMBER_WAIT_KIND_CHILD,     /* for a child process */
  EMBER_WAIT_KIND_SLEEP,
  EMBER_WAIT_KIND_DISK,
  EMBER_WAIT_KIND_POLL, /* poll, select, epoll, and any socket */
  EMBER_WAIT_KIND_PIPE,
  EMBER_WAIT_KIND_TERMINAL,
  EMBER_WAIT_KIND_SIGNAL,
  EMBER_WAIT_KIND_STOPPED, /* by a signal, a debugger or a freezer */
  EMBER_WAIT_KIND_IO,      /* a read or write, and nothing tells of what */
  EMBER_N_WAIT_KINDS
} EmberWaitKind;

/* For scripts, never translated: "lock". */
const char *ember_wait_kind_get_name (EmberWaitKind kind);
/* Translated, for a legend or a cell: "Lock", "Poll or network". */
const char *ember_wait_kind_get_title (EmberWaitKind kind);

enum {
  EMBER_STACK_EXITS = 1 << 0,
  EMBER_STACK_IS_BARE_FUTEX = 1 << 1,
  EMBER_STACK_SENDS = 1 << 2,
  EMBER_STACK_IS_INTERRUPTED = 1 << 3,
};

/* Never changes, and any thread may read it. It is worked out once for each stack, so ask an
 * analyzer or a call tree for theirs. Fields are private, but for the profile. */
typedef struct {
  EmberProfile *profile;
  const EmberSeries *waits;
  guint8 *kind_of_stack;
  guint8 *stack_flags;
  EmberFunctionId *function_of_stack;
} EmberWaitKinds;

/* @profile is frozen and named, and has waits. */
EmberWaitKinds *ember_wait_kinds_new (EmberProfile *profile);
EmberWaitKinds *ember_wait_kinds_ref (EmberWaitKinds *kinds);
void ember_wait_kinds_unref (EmberWaitKinds *kinds);

/* Of a @row of the profile's waits. */
static inline EmberWaitKind
ember_wait_kinds_get (const EmberWaitKinds *kinds, gsize row)
{
  const EmberSeries *waits = kinds->waits;
  EmberWaitKind kind = kinds->kind_of_stack[waits->stack[row]];

  if (waits->state[row] != EMBER_WAIT_BLOCKED)
    return EMBER_WAIT_KIND_RUNNABLE;
  /* A stripped libc does not name the function that joins. */
  if (kind == EMBER_WAIT_KIND_LOCK && waits->waker_stack[row] != EMBER_NONE &&
      (kinds->stack_flags[waits->waker_stack[row]] & EMBER_STACK_EXITS) != 0)
    return EMBER_WAIT_KIND_JOIN;
  return kind;
}

/* As recorded, except that a packet which a thread sends to this machine counts as its doing,
 * though a soft interrupt delivers it. */
static inline EmberWake
ember_wait_kinds_get_wake (const EmberWaitKinds *kinds, gsize row)
{
  const EmberSeries *waits = kinds->waits;

  if (waits->wake[row] == EMBER_WAKE_INTERRUPT && waits->waker[row] < kinds->profile->n_threads &&
      waits->waker_stack[row] != EMBER_NONE &&
      (kinds->stack_flags[waits->waker_stack[row]] &
       (EMBER_STACK_SENDS | EMBER_STACK_IS_INTERRUPTED)) == EMBER_STACK_SENDS)
    return EMBER_WAKE_THREAD;
  return waits->wake[row];
}

/* The function that a person would say @stack is "in": the innermost of the program's own code,
 * leaving aside the locks and system calls of its language's runtime. Where that has no name, or
 * there is none, it is the library function that tells most, or else the kernel's. */
static inline EmberFunctionId
ember_wait_kinds_get_function (const EmberWaitKinds *kinds, EmberStackId stack)
{
  return kinds->function_of_stack[stack];
}

/* Whether a wait is called one for a lock only because nothing says what its futex is for. */
static inline gboolean
ember_wait_kinds_is_guess (const EmberWaitKinds *kinds, gsize row)
{
  return (kinds->stack_flags[kinds->waits->stack[row]] & EMBER_STACK_IS_BARE_FUTEX) != 0;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberWaitKinds, ember_wait_kinds_unref)
