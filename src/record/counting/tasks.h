/* What the kernel says about the counted threads, in order of time. Private to counting. */
#pragma once

#include <poll.h>

#include "record/access.h"

typedef struct _EmberTaskFeed EmberTaskFeed;

typedef struct {
  enum {
    EMBER_TASK_BORN,
    EMBER_TASK_NAMED,
    EMBER_TASK_ENDED,
    EMBER_TASK_COUNTED, /* an inherited counter's last word */
    EMBER_TASK_LOST,    /* some news */
  } what;
  guint64 time_ns;
  gint32 pid;
  gint32 tid;
  gint32 parent_tid; /* BORN */
  char name[16];     /* NAMED */
  gboolean is_exec;  /* NAMED */
  gpointer source;   /* COUNTED */
  EmberCount count;
} EmberTaskNews;

EmberTaskFeed *ember_task_feed_new (EmberAccess *access);
void ember_task_feed_free (EmberTaskFeed *feed);

/* Reports births, names and ends, for @tid and its heirs or for all if that is -1. Returns an errno
 * or 0. */
int ember_task_feed_watch (EmberTaskFeed *feed, gint32 tid, const GArray *cpus,
                           EmberCountFlags flags);

/* A ring for one counter's heirs to report to, whose news then bears @source. Returns an errno or
 * 0. Counters cannot share one: heirs write from whichever CPU they end on, and only the heirs of
 * one counter take turns. */
int ember_task_feed_add_ring (EmberTaskFeed *feed, int cpu, gpointer source, guint32 *handle);

/* Whether heirs do report. Many kernels accept the request and then say nothing, as Linux 6.1 does.
 * Tries it on a child, with a ring of the online @cpu. */
gboolean ember_task_feed_probe_heirs (EmberAccess *access, int cpu);

/* Appends a struct pollfd for each ring of births. Call ember_task_feed_take() a few dozen times a
 * second besides. */
void ember_task_feed_add_watches (const EmberTaskFeed *feed, GArray *watches);

/* Of EmberTaskNews. */
GArray *ember_task_feed_take (EmberTaskFeed *feed);
