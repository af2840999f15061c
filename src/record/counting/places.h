/* The counters on one thread or on one CPU, or on one thread while it is on one CPU. Private to
 * counting. */
#pragma once

#include "record/counting/counting.h"
#include "record/counting/tasks.h"

/* What all places share. */
typedef struct {
  EmberAccess *access;
  const GPtrArray *events;
  EmberCounterState *states; /* by event */
  GArray *online_cpus;
  EmberTaskFeed *feed; /* or NULL */
} EmberBench;

typedef struct {
  EmberCount count;
  gboolean has_reported;
} EmberHeir;

typedef struct {
  guint64 handle; /* 0 if it is not open */
  gboolean was_opened;
  int cpu;
  EmberCount count; /* at the last reading, with its heirs' */
  GArray *heirs;    /* of EmberHeir by thread, with EMBER_COUNT_REPORT_EXITS */
} EmberCounter;

/* The kernel has a thread's counter enabled while the thread is on any CPU, so one that is tied to
 * some CPUs looks multiplexed when it is not. Clocks tell the thread's time on just those. */
typedef struct {
  gint32 tid; /* or -1 */
  int cpu;    /* or -1 */
  guint n_counters;
  EmberCounter counters[]; /* by event, and then the clocks */
} EmberPlace;

/* An event that cannot be opened gets its failure in the bench, and is left out from then on. NULL
 * if the place is at fault: @code is ESRCH if the thread has gone, EACCES if it is out of reach. */
EmberPlace *ember_place_open (EmberBench *bench, gint32 tid, int cpu, EmberCountFlags flags,
                              int *code);

/* Returns an errno or 0. */
int ember_place_read (EmberPlace *place, const EmberBench *bench);

/* Keeps the last reading. */
void ember_place_close (EmberPlace *place, const EmberBench *bench);
void ember_place_free (EmberPlace *place);

/* Adds to a row of @counts the @readings, of which there is one for each counter of @place. */
void ember_place_tally (const EmberPlace *place, const EmberBench *bench,
                        const EmberCount *readings, EmberCounts *counts, guint row);

/* Takes @cause, which may be NULL for the catalog's. */
void ember_bench_fail (EmberBench *bench, guint event, int code, char *cause);
