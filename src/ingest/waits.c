#include "ingest/waits.h"

#include "profile/afterlife.h"

/* A thread can be woken while it is still on its way off the CPU, which takes no longer than this.
 */
#define LEAVING_NS 1000000

typedef enum {
  UNSEEN,
  RUNNING,
  WAITING,
} Phase;

typedef struct {
  Phase phase;
  EmberWait wait;           /* under way; from where it has not been written yet */
  EmberStackId stack;       /* of the switch to come, or EMBER_NONE */
  EmberStackId brief_stack; /* likewise */
  EmberWaking waking;
  gint64 woken_ns; /* when @waking was, or -1 */
  gint64 left_ns;
  /* The stack that was last sampled, plus 1; NULL until there is any. */
  GHashTable *wholes;  /* by brief stack, and whether it was preempted */
  GHashTable *wakings; /* of this thread as a waker, by the stack that waited */
} Thread;

struct _EmberWaits {
  EmberProfile *profile;
  gboolean has_stacks;
  GHashTable *threads; /* by EmberThreadId */
};

static const EmberWaking no_waking = { EMBER_WAKE_UNKNOWN, EMBER_NONE, EMBER_NONE };

static void
thread_free (gpointer data)
{
  Thread *thread = data;

  g_clear_pointer (&thread->wholes, g_hash_table_unref);
  g_clear_pointer (&thread->wakings, g_hash_table_unref);
  g_free (thread);
}

EmberWaits *
ember_waits_new (EmberProfile *profile, gboolean has_stacks)
{
  EmberWaits *waits = g_new0 (EmberWaits, 1);

  waits->profile = profile;
  waits->has_stacks = has_stacks;
  waits->threads = g_hash_table_new_full (NULL, NULL, NULL, thread_free);
  ember_profile_add_waits (profile);
  return waits;
}

void
ember_waits_free (EmberWaits *waits)
{
  g_hash_table_unref (waits->threads);
  g_free (waits);
}

/* Notes and returns @sampled, unless that is EMBER_NONE: then the last one, if there was any. */
static EmberStackId
recall_stack (GHashTable **table, gsize key, EmberStackId sampled)
{
  if (sampled == EMBER_NONE)
    return *table != NULL
               ? GPOINTER_TO_UINT (g_hash_table_lookup (*table, GSIZE_TO_POINTER (key))) - 1
               : EMBER_NONE;
  if (*table == NULL)
    *table = g_hash_table_new (NULL, NULL);
  g_hash_table_insert (*table, GSIZE_TO_POINTER (key), GUINT_TO_POINTER (sampled + 1));
  return sampled;
}

static Thread *
get_thread (EmberWaits *waits, EmberThreadId id)
{
  Thread *thread = g_hash_table_lookup (waits->threads, GUINT_TO_POINTER (id));

  if (thread == NULL) {
    thread = g_new (Thread, 1);
    *thread = (Thread){ .wait.thread = id,
                        .stack = EMBER_NONE,
                        .brief_stack = EMBER_NONE,
                        .waking = no_waking,
                        .woken_ns = -1 };
    g_hash_table_insert (waits->threads, GUINT_TO_POINTER (id), thread);
  }
  return thread;
}

static void
begin (Thread *thread, EmberWaitState state, EmberStackId stack, EmberCpu cpu, gint64 time_ns)
{
  thread->phase = WAITING;
  thread->wait.state = state;
  thread->wait.stack = stack;
  thread->wait.cpu = cpu;
  thread->wait.time_ns = thread->left_ns = time_ns;
}

/* Writes the wait under way up to @time_ns, from where it then goes on. */
static void
write_until (EmberWaits *waits, Thread *thread, EmberWaking waking, gint64 time_ns)
{
  EmberWait *wait = &thread->wait;

  if (time_ns <= wait->time_ns)
    return;
  wait->duration_ns = time_ns - wait->time_ns;
  wait->wake = waking.wake;
  wait->waker = waking.waker;
  wait->waker_stack = waking.stack;
  ember_series_append_wait (&waits->profile->series[waits->profile->waits], wait);
  wait->time_ns = time_ns;
}

/* The end of the blocked part is written late, when both tellings of its waking are in. */
static void
write_blocked_part (EmberWaits *waits, Thread *thread)
{
  if (thread->wait.state != EMBER_WAIT_BLOCKED || thread->woken_ns < 0)
    return;

  Thread *waker =
      thread->waking.wake == EMBER_WAKE_THREAD
          ? g_hash_table_lookup (waits->threads, GUINT_TO_POINTER (thread->waking.waker))
          : NULL;
  if (waker != NULL)
    thread->waking.stack = recall_stack (&waker->wakings, thread->wait.stack, thread->waking.stack);
  write_until (waits, thread, thread->waking, thread->woken_ns);
  thread->wait.state = EMBER_WAIT_WOKEN;
}

void
ember_waits_describe (EmberWaits *waits, EmberThreadId id, gboolean is_asleep)
{
  Thread *thread = get_thread (waits, id);

  if (thread->phase != UNSEEN)
    return;
  begin (thread, is_asleep ? EMBER_WAIT_BLOCKED : EMBER_WAIT_PREEMPTED,
         ember_profile_add_no_stack (waits->profile, EMBER_NO_STACK_AT_START), EMBER_NO_CPU, 0);
  /* One that is not asleep may well be running: only a switch to it shows that it was not. */
  if (!is_asleep)
    thread->phase = UNSEEN;
}

void
ember_waits_see (EmberWaits *waits, EmberThreadId id)
{
  get_thread (waits, id)->phase = RUNNING;
}

void
ember_waits_set_stack (EmberWaits *waits, EmberThreadId id, EmberStackId stack, gboolean is_brief)
{
  Thread *thread = get_thread (waits, id);

  *(is_brief ? &thread->brief_stack : &thread->stack) = stack;
}

/* A wait with only a brief stack takes the whole one that was last sampled with the same top. Each
 * wait keeps its own length, so the weights need no estimate. */
static EmberStackId
take_stack (EmberWaits *waits, Thread *thread, gboolean preempted)
{
  EmberStackId stack = thread->stack;

  if (thread->brief_stack != EMBER_NONE)
    stack = recall_stack (&thread->wholes, (gsize) thread->brief_stack * 2 + (preempted != FALSE),
                          stack);
  if (stack == EMBER_NONE)
    stack = thread->brief_stack;
  if (stack == EMBER_NONE)
    stack = ember_profile_add_no_stack (
        waits->profile, waits->has_stacks ? EMBER_NO_STACK_MISSED : EMBER_NO_STACK_NOT_RECORDED);
  thread->stack = thread->brief_stack = EMBER_NONE;
  return stack;
}

static void
forget_waking (Thread *thread)
{
  thread->waking = no_waking;
  thread->woken_ns = -1;
}

void
ember_waits_leave (EmberWaits *waits, EmberThreadId id, EmberCpu cpu, gboolean preempted,
                   gint64 time_ns)
{
  Thread *thread = get_thread (waits, id);

  begin (thread, preempted ? EMBER_WAIT_PREEMPTED : EMBER_WAIT_BLOCKED,
         take_stack (waits, thread, preempted), cpu, time_ns);
  if (preempted || thread->woken_ns < time_ns - LEAVING_NS)
    forget_waking (thread);
}

void
ember_waits_wake (EmberWaits *waits, EmberThreadId id, EmberWaking waking, gint64 time_ns)
{
  Thread *thread = get_thread (waits, id);
  gboolean is_waiting = thread->phase == WAITING;

  /* A thread can be preempted after it has set out to sleep, and be woken before it does. */
  if (is_waiting && thread->wait.state == EMBER_WAIT_PREEMPTED)
    return;
  if (!is_waiting || thread->woken_ns < thread->left_ns ||
      thread->wait.state == EMBER_WAIT_BLOCKED) {
    gboolean is_retold = thread->woken_ns >= 0 && time_ns - thread->woken_ns < LEAVING_NS &&
                         thread->waking.wake == waking.wake;

    if (is_retold && waking.stack == EMBER_NONE &&
        (waking.waker == thread->waking.waker || waking.waker == EMBER_NONE))
      waking = thread->waking;
    thread->waking = waking;
    thread->woken_ns = time_ns;
  }
}

void
ember_waits_enter (EmberWaits *waits, EmberThreadId id, EmberCpu cpu, gint64 time_ns)
{
  Thread *thread = get_thread (waits, id);
  gint64 start_ns = waits->profile->threads[id].start_ns;

  if (thread->phase == UNSEEN && start_ns > 0)
    begin (thread, EMBER_WAIT_WOKEN,
           ember_profile_add_no_stack (waits->profile, EMBER_NO_STACK_NEW_THREAD), cpu, start_ns);
  if (thread->phase == WAITING ||
      (thread->phase == UNSEEN && thread->wait.state == EMBER_WAIT_PREEMPTED)) {
    write_blocked_part (waits, thread);
    if (thread->wait.state != EMBER_WAIT_BLOCKED)
      thread->wait.cpu = cpu;
    write_until (waits, thread, thread->waking, time_ns);
  }
  thread->phase = RUNNING;
  thread->stack = thread->brief_stack = EMBER_NONE;
  forget_waking (thread);
}

static void
write_so_far (EmberWaits *waits, Thread *thread, gint64 time_ns)
{
  /* After its exit a thread leaves its CPU for good. */
  if (thread->phase != WAITING ||
      waits->profile->threads[thread->wait.thread].end_ns != EMBER_STILL_RUNNING)
    return;
  /* Had that waking been for this wait, the thread would most likely have run by now. */
  if (thread->woken_ns < thread->left_ns && time_ns - thread->left_ns > LEAVING_NS)
    forget_waking (thread);
  if (thread->woken_ns >= thread->left_ns && thread->woken_ns <= time_ns)
    write_blocked_part (waits, thread);
  write_until (waits, thread, (EmberWaking){ EMBER_WAKE_NOT_YET, EMBER_NONE, EMBER_NONE }, time_ns);
}

void
ember_waits_lose (EmberWaits *waits, gint64 from_ns, gint64 to_ns)
{
  GHashTableIter iter;

  g_hash_table_iter_init (&iter, waits->threads);
  for (gpointer value; g_hash_table_iter_next (&iter, NULL, &value);) {
    Thread *thread = value;

    if (thread->phase == WAITING) {
      write_so_far (waits, thread, from_ns);
      thread->wait.time_ns = to_ns;
    }
  }
}

void
ember_waits_flush (EmberWaits *waits, gint64 time_ns)
{
  GHashTableIter iter;

  g_hash_table_iter_init (&iter, waits->threads);
  for (gpointer id, thread; g_hash_table_iter_next (&iter, &id, &thread);) {
    if (ember_is_long_gone (waits->profile->threads[GPOINTER_TO_UINT (id)].end_ns, time_ns))
      g_hash_table_iter_remove (&iter);
    else
      write_so_far (waits, thread, time_ns);
  }
}
