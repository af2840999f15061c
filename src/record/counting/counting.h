/* Counts events for a command, processes, threads or CPUs, without taking samples. */
#pragma once

#include "perf/catalog/events.h"
#include "record/counting/counts.h"
#include "record/options.h"

#define EMBER_DEFAULT_COUNTERS \
  "task-clock,context-switches,cpu-migrations,page-faults,ipc,branching"

/* Set one of whole_cpus, pids, tids and argv; or argv with another, to set the duration. */
typedef struct {
  GPtrArray *events; /* of EmberEvent */
  const char *const *argv;
  gboolean whole_cpus;
  GArray *cpus; /* of int; NULL for all that are online */
  GArray *pids; /* of gint32, or NULL; with all that they start */
  GArray *tids; /* of gint32, or NULL; each alone */

  gboolean per_thread;
  gboolean per_cpu;
  gint64 interval_ns; /* 0 for none */
  gint64 duration_ns; /* 0: until stopped, or the target ends */
  EmberAuthorise authorise;
} EmberCountOptions;

/* How an event fares. */
typedef struct {
  int failure;        /* 0, or the errno that keeps it from being counted */
  char *cause;        /* with a failure: sentences that do not name the event */
  gboolean user_only; /* the kernel's part had to be left out */
} EmberCounterState;

typedef struct _EmberCounting EmberCounting;

typedef enum {
  EMBER_COUNTING_INTERVAL,  /* one has ended */
  EMBER_COUNTING_LINGERING, /* the command has ended, but not all that it started */
  EMBER_COUNTING_ENDED,
} EmberCountingNews;

/* Authorises and opens the counters; blocks until then, or until @stop is cancelled. Fails if no
 * event can be counted. @options must outlive the result, which stays on this thread. */
EmberCounting *ember_counting_new (const EmberCountOptions *options, GCancellable *stop,
                                   GError **error);
void ember_counting_free (EmberCounting *counting);

/* Starts the counters, and the command. */
gboolean ember_counting_start (EmberCounting *counting, GError **error);

/* Blocks until there is news. At the end, what is left of the command has been ended. */
EmberCountingNews ember_counting_wait (EmberCounting *counting);

/* All that was counted so far. With counts by thread but no interval, only for after the end. */
EmberCounts *ember_counting_read (EmberCounting *counting, GError **error);

const EmberCounterState *ember_counting_get_state (const EmberCounting *counting, guint event);

/* Sentences on what the counts lack. More may come up to the end. */
const GPtrArray *ember_counting_get_warnings (const EmberCounting *counting);

/* The command's, as a shell gives it; 0 if the stop ended it. */
int ember_counting_get_exit_status (const EmberCounting *counting);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberCounting, ember_counting_free)
