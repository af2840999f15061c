/* What track sources have read and the profile has yet to get. Any thread may use it. */
#pragma once

#include "profile/tracks.h"

/* Which track a reading belongs to. */
typedef struct {
  EmberTrackKind kind;
  const char *label; /* from g_intern_string(), or NULL */
  EmberCpu cpu;      /* or EMBER_NO_CPU */
  gint32 pid;        /* or 0 */
} EmberSubject;

typedef struct {
  EmberSubject subject;
  gint64 time_ns;
  double value; /* NaN for none */
} EmberTrackValue;

typedef struct {
  GMutex lock;
  GArray *waiting;
} EmberReadings;

static inline EmberSubject
ember_subject_of_device (EmberTrackKind kind, const char *label)
{
  return (EmberSubject){ kind, g_intern_string (label), EMBER_NO_CPU, 0 };
}

static inline EmberSubject
ember_subject_of_cpu (EmberTrackKind kind, guint cpu)
{
  return (EmberSubject){ kind, NULL, (EmberCpu) cpu, 0 };
}

void ember_readings_init (EmberReadings *readings);
void ember_readings_clear (EmberReadings *readings);

/* Those of one subject must come in order of time. */
void ember_readings_add (EmberReadings *readings, EmberSubject subject, gint64 time_ns,
                         double value);

/* Removes the EmberTrackValues from before @time_ns, and returns them in the order they came in. */
GArray *ember_readings_take (EmberReadings *readings, gint64 time_ns);
