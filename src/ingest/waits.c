#include "ingest/waits.h"

#include "profile/pair-index.h"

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
} Thread;

/* The stack that was last sampled under the same two keys. */
typedef struct {
  EmberPairIndex places;
  GArray *stacks;
} Recall;

struct _EmberWaits {
  EmberProfile *profile;
  gboolean has_stacks;
  GArray *threads; /* by EmberThreadId */
  Recall wholes;   /* by thread and brief stack */
  Recall wakings;  /* by waker and the stack that waited */
};

static const EmberWaking no_waking = { EMBER_WAKE_UNKNOWN, EMBER_NONE, EMBER_NONE };

EmberWaits *
ember_waits_new (EmberProfile *profile, gboolean has_stacks)
{
  EmberWaits *waits = g_new0 (EmberWaits, 1);

  waits->profile = profile;
  waits->has_stacks = has_stacks;
  waits->threads = g_array_new (FALSE, FALSE, sizeof (Thread));
  waits->wholes.stacks = g_array_new (FALSE, FALSE, sizeof (EmberStackId));
  waits->wakings.stacks = g_array_new (FALSE, FALSE, sizeof (EmberStackId));
  ember_profile_add_waits (profile);
  return waits;
}

static void
recall_clear (Recall *recall)
{
  ember_pair_index_clear (&recall->places);
  g_array_unref (recall->stacks);
}

void
ember_waits_free (EmberWaits *waits)
{
  recall_clear (&waits->wholes);
  recall_clear (&waits->wakings);
  g_array_unref (waits->threads);
  g_free (waits);
}

/* Notes and returns @sampled, unless that is EMBER_NONE: then the last one, if there was any. */
static EmberStackId
recall_stack (Recall *recall, guint32 first, guint32 second, EmberStackId sampled)
{
  guint place = ember_pair_index_intern (&recall->places, first, second, recall->stacks->len);

  if (place == recall->stacks->len)
    g_array_append_val (recall->stacks, sampled);
  else if (sampled != EMBER_NONE)
    g_array_index (recall->stacks, EmberStackId, place) = sampled;
  return g_array_index (recall->stacks, EmberStackId, place);
}

static Thread *
get_thread (EmberWaits *waits, EmberThreadId id)
{
  while (id >= waits->threads->len) {
    Thread fresh = { .wait.thread = waits->threads->len,
                     .stack = EMBER_NONE,
                     .brief_stack = EMBER_NONE,
                     .waking = no_waking,
                     .woken_ns = -1 };
    g_array_append_val (waits->threads, fresh);
  }
  return &g_array_index (waits->threads, Thread, id);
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
  if (thread->waking.wake == EMBER_WAKE_THREAD)
    thread->waking.stack = recall_stack (&waits->wakings, thread->waking.waker, thread->wait.stack,
                                         thread->waking.stack);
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
    stack = recall_stack (&waits->wholes, thread->wait.thread * 2 + (preempted != FALSE),
                          thread->brief_stack, stack);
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
  for (guint i = 0; i < waits->threads->len; i++) {
    Thread *thread = get_thread (waits, i);

    if (thread->phase == WAITING) {
      write_so_far (waits, thread, from_ns);
      thread->wait.time_ns = to_ns;
    }
  }
}

void
ember_waits_flush (EmberWaits *waits, gint64 time_ns)
{
  for (guint i = 0; i < waits->threads->len; i++)
    write_so_far (waits, get_thread (waits, i), time_ns);
}
