/* Makes switch records of the samples of sched:sched_switch, for a recording that has none. */
#pragma once

#include "import/perf-data/tracepoints.h"
#include "ingest/ingest.h"

typedef struct _EmberTracedSwitches EmberTracedSwitches;

/* NULL if @tracepoint lacks a field that is needed. */
EmberTracedSwitches *ember_traced_switches_new (const EmberTracepoint *tracepoint);
void ember_traced_switches_free (EmberTracedSwitches *switches);

/* Tracepoints do not say which process a thread belongs to. */
void ember_traced_switches_meet (EmberTracedSwitches *switches, gint32 pid, gint32 tid);

/* Call it after @ingest has had the @sample itself. */
void ember_traced_switches_add (EmberTracedSwitches *switches, EmberIngest *ingest,
                                const EmberPerfRecord *sample);
