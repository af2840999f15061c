#include "record/waker-watch.h"

#include <sys/resource.h>

#include "record/system.h"

/* What inheriting costs a new thread for each CPU, on a slow virtual machine. */
#define INHERIT_NS 100000
/* The program may lose so much to it, and a hundredth of its time. */
#define ALLOWANCE_NS (10 * EMBER_NS_PER_MS)

/* For opening events, in one round. */
#define ROUND_NS (5 * EMBER_NS_PER_MS)

struct _EmberWakerWatch {
  EmberAccess *access;
  const EmberProfile *profile;
  gboolean is_inherited;
  guint64 n_heirs;
  EmberThreadId next; /* the first that has not been looked at */
  GArray *watched;    /* of EmberThreadId */
  guint64 max_watched;
};

EmberWakerWatch *
ember_waker_watch_new (EmberAccess *access, const EmberProfile *profile)
{
  EmberWakerWatch *watch = g_new (EmberWakerWatch, 1);
  struct rlimit files = { 0 };

  /* Two descriptors for each CPU, and a quarter of all at most. */
  getrlimit (RLIMIT_NOFILE, &files);
  *watch = (EmberWakerWatch){ .access = access,
                              .profile = profile,
                              .is_inherited = TRUE,
                              .watched = g_array_new (FALSE, FALSE, sizeof (EmberThreadId)),
                              .max_watched = files.rlim_cur / 8 / profile->n_cpus };
  return watch;
}

void
ember_waker_watch_free (EmberWakerWatch *watch)
{
  g_array_unref (watch->watched);
  g_free (watch);
}

static gboolean
call (const EmberWakerWatch *watch, EmberOp op, gint32 tid)
{
  return ember_access_call (watch->access, (EmberRequest){ .op = op, .tid = tid }, NULL).error == 0;
}

static void
count_heirs (EmberWakerWatch *watch, guint64 elapsed_ns)
{
  for (; watch->next < watch->profile->n_threads; watch->next++)
    watch->n_heirs += watch->profile->threads[watch->next].start_ns > 0;

  /* The command itself is no heir. */
  guint64 cost_ns = (MAX (watch->n_heirs, 1) - 1) * watch->profile->n_cpus * INHERIT_NS;
  if (cost_ns > ALLOWANCE_NS + elapsed_ns / 100 && call (watch, EMBER_OP_FORGET_WAKER, 0)) {
    watch->is_inherited = FALSE;
    watch->next = 0;
  }
}

void
ember_waker_watch_advance (EmberWakerWatch *watch, guint64 elapsed_ns)
{
  const EmberThread *threads = watch->profile->threads;

  if (watch->is_inherited)
    count_heirs (watch, elapsed_ns);
  if (watch->is_inherited)
    return;

  for (guint i = watch->watched->len; i-- > 0;) {
    const EmberThread *thread = &threads[g_array_index (watch->watched, EmberThreadId, i)];

    if (thread->end_ns != EMBER_STILL_RUNNING) {
      call (watch, EMBER_OP_FORGET_WAKER, thread->tid);
      g_array_remove_index_fast (watch->watched, i);
    }
  }

  guint64 until_ns = ember_now_ns () + ROUND_NS;
  for (; watch->next < watch->profile->n_threads && watch->watched->len < watch->max_watched &&
         ember_now_ns () < until_ns;
       watch->next++)
    if (threads[watch->next].end_ns == EMBER_STILL_RUNNING && threads[watch->next].tid > 0 &&
        call (watch, EMBER_OP_WATCH_WAKER, threads[watch->next].tid))
      g_array_append_val (watch->watched, watch->next);
}
