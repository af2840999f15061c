#include "symbols/deadline.h"

#include <setjmp.h>
#include <signal.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#define PATIENCE_NS 100000000
#define TICK_NS 1000000
/* After so many, a file is taken to be full of them, and each gets only a tick. */
#define MAX_PATIENT_MISSES 8

/* From the linker. */
extern const char __executable_start[], etext[];

static _Thread_local sigjmp_buf *volatile way_out;

static void
handle_tick (int number, siginfo_t *info, void *context)
{
  const mcontext_t *registers = &((const ucontext_t *) context)->uc_mcontext;
#ifdef __x86_64__
  guintptr pc = (guintptr) registers->gregs[REG_RIP];
#else
  guintptr pc = registers->pc;
#endif

  if (way_out != NULL && pc >= (guintptr) __executable_start && pc < (guintptr) etext)
    siglongjmp (*way_out, 1);
}

static void
listen_for_ticks (void)
{
  static gsize is_set;
  sigset_t tick;

  if (g_once_init_enter (&is_set)) {
    sigaction (SIGVTALRM,
               &(struct sigaction){ .sa_sigaction = handle_tick,
                                    .sa_flags = SA_SIGINFO | SA_RESTART | SA_NODEFER },
               NULL);
    g_once_init_leave (&is_set, 1);
  }
  sigemptyset (&tick);
  sigaddset (&tick, SIGVTALRM);
  pthread_sigmask (SIG_UNBLOCK, &tick, NULL);
}

static gboolean
run_until_tick (void (*work) (gpointer data), gpointer data)
{
  sigjmp_buf here;

  if (sigsetjmp (here, FALSE) != 0) {
    way_out = NULL;
    return FALSE;
  }
  way_out = &here;
  work (data);
  way_out = NULL;
  return TRUE;
}

gboolean
ember_run_with_deadline (void (*work) (gpointer data), gpointer data)
{
  static gint n_misses;
  struct sigevent event = { .sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGVTALRM };
  long first_ns = g_atomic_int_get (&n_misses) < MAX_PATIENT_MISSES ? PATIENCE_NS : TICK_NS;
  timer_t timer;

  listen_for_ticks ();
  event._sigev_un._tid = gettid ();

  gboolean has_timer = timer_create (CLOCK_THREAD_CPUTIME_ID, &event, &timer) == 0;
  if (has_timer)
    timer_settime (timer, 0, &(struct itimerspec){ { 0, TICK_NS }, { 0, first_ns } }, NULL);

  gboolean is_done = run_until_tick (work, data);
  if (has_timer)
    timer_delete (timer);
  if (!is_done)
    g_atomic_int_inc (&n_misses);
  return is_done;
}
