/* Files that each hold one number, as the state of a source. */
#pragma once

#include "record/tracks/readings.h"

typedef struct {
  EmberSubject subject;
  guint field;  /* which word of the file */
  double scale; /* from the file's unit to the track's */
  double step;  /* to round to */

  /* The number only grows, and the track is its rate. One that never grows makes no track. */
  gboolean accumulates;
  gint64 range; /* where it wraps to 0; 0 if it does not */

  /* Reading may wake the device, so it is left alone while it is suspended. */
  gboolean may_wake;
} EmberGauge;

typedef struct _EmberGauges EmberGauges;

EmberGauges *ember_gauges_new (void);

/* Opens @folder/@name; FALSE with errno set if that fails. A label that is taken gets a number. */
gboolean ember_gauges_add (EmberGauges *gauges, const char *folder, const char *name,
                           EmberGauge gauge);
gboolean ember_gauges_have (const EmberGauges *gauges, EmberSubject subject);

/* For the end of a source's open(): @gauges, or NULL if there are none. */
gpointer ember_gauges_finish (EmberGauges *gauges);

/* A source's poll() and close(). */
void ember_gauges_poll (gpointer gauges, gint64 time_ns, EmberReadings *readings);
void ember_gauges_close (gpointer gauges);
