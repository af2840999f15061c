/* Weighs the samples of each event, and writes them into that event's series. */
#pragma once

#include "ingest/event.h"
#include "perf/record.h"

typedef struct _EmberMeters EmberMeters;

/* Where and when a sample was taken. */
typedef struct {
  gint64 time_ns;
  EmberThreadId thread;
  EmberCpu cpu;
  EmberStackId stack;
  guint64 run_ns; /* for EMBER_ROLE_TIMER */
} EmberSighting;

EmberMeters *ember_meters_new (EmberProfile *profile);
void ember_meters_free (EmberMeters *meters);

/* Adds its metrics to the profile, and returns its number. */
guint32 ember_meters_add_event (EmberMeters *meters, const EmberIngestEvent *event);
/* NULL if there is none. Of the pointers in it, only the metric's name is set. */
const EmberIngestEvent *ember_meters_get_event (const EmberMeters *meters, guint32 event);

void ember_meters_add (EmberMeters *meters, const EmberPerfRecord *record,
                       const EmberSighting *sighting);

/* For EMBER_ROLE_HANDOVER. @thread is EMBER_NONE for idle. */
void ember_meters_hand_over (EmberMeters *meters, const EmberPerfRecord *record,
                             EmberThreadId thread);

/* Samples were lost, so what the next ones have risen by is not theirs alone. */
void ember_meters_lose (EmberMeters *meters);

/* Multiplies the counts that @event has given since the last call, which must still be in the
 * profile. */
void ember_meters_scale (EmberMeters *meters, guint32 event, double factor);

/* Of all samples so far. */
guint64 ember_meters_get_weight (const EmberMeters *meters, EmberMetricId metric);
