/* Tells ingest what a perf.data's events mean, and gives it the records. */
#pragma once

#include "import/perf-data/machine.h"

typedef struct _EmberPerfFeed EmberPerfFeed;

/* All three must outlive it. */
EmberPerfFeed *ember_perf_feed_new (EmberImport *import, const EmberPerfHeader *header,
                                    EmberRecordedMachine *machine);
void ember_perf_feed_free (EmberPerfFeed *feed);

/* An EmberQueueFunc, whose data is the feed. */
void ember_perf_feed_add (const EmberPerfRecord *record, guint64 start_ns, gpointer data);

typedef struct {
  guint64 start_ns;
  gboolean whole_system;
  gboolean cannot_unwind;
  gboolean has_wait_stacks;
  gint32 launched_pid;        /* or 0 */
  const EmberPerfEvent *main; /* behind the default metric; NULL if no event has samples */
} EmberPerfOutcome;

/* Ends the profile's slices and waits, and puts its metrics in the order of the file's events. */
EmberPerfOutcome ember_perf_feed_finish (EmberPerfFeed *feed);
