/* Reads from sched_waking who woke whom. */
#pragma once

#include "ingest/ingest.h"
#include "ingest/waits.h"

typedef struct _EmberWakings EmberWakings;

/* All of them must outlive the result. */
EmberWakings *ember_wakings_new (EmberProfile *profile, const EmberIngestOptions *options,
                                 const EmberIngestHost *host, gpointer data);
void ember_wakings_free (EmberWakings *wakings);

/* Of the threads that are long gone at @time_ns. */
void ember_wakings_forget (EmberWakings *wakings, gint64 time_ns);

/* @thread is one that may wake or be woken. @sample, unless it is NULL, is one of its own. */
void ember_wakings_meet (EmberWakings *wakings, EmberThreadId thread,
                         const EmberPerfSample *sample);

/* The thread that @record wakes, or EMBER_NONE if that is not recorded. */
EmberThreadId ember_wakings_find_wakee (EmberWakings *wakings, const EmberIngestEvent *event,
                                        const EmberPerfRecord *record);

/* For a @record that has a wakee. Leaves its stack to the caller, if @wants_stack gets TRUE. */
EmberWaking ember_wakings_find_waker (EmberWakings *wakings, const EmberPerfRecord *record,
                                      gint64 time_ns, gboolean *wants_stack);
