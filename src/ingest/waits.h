/* Follows each thread between leaving a CPU and getting one again, and writes the profile's waits.
 * Times must not go backwards. */
#pragma once

#include "profile/profile.h"

typedef struct _EmberWaits EmberWaits;

typedef struct {
  EmberWake wake;
  guint32 waker;
  EmberStackId stack; /* or EMBER_NONE */
} EmberWaking;

/* Adds the series of waits to @profile. @has_stacks says whether switches are meant to have any. */
EmberWaits *ember_waits_new (EmberProfile *profile, gboolean has_stacks);
void ember_waits_free (EmberWaits *waits);

/* What the thread @id was doing when the recording began. */
void ember_waits_describe (EmberWaits *waits, EmberThreadId id, gboolean is_asleep);

/* It is running, though perhaps no switch has said so. */
void ember_waits_see (EmberWaits *waits, EmberThreadId id);

/* It is about to leave its CPU from @stack. A brief one may be cut, and has no kernel frames. */
void ember_waits_set_stack (EmberWaits *waits, EmberThreadId id, EmberStackId stack,
                            gboolean is_brief);

void ember_waits_leave (EmberWaits *waits, EmberThreadId id, EmberCpu cpu, gboolean preempted,
                        gint64 time_ns);
/* One waking may be told twice, with its stack and without. */
void ember_waits_wake (EmberWaits *waits, EmberThreadId id, EmberWaking waking, gint64 time_ns);
void ember_waits_enter (EmberWaits *waits, EmberThreadId id, EmberCpu cpu, gint64 time_ns);

/* Switches were lost between two times, so no thread is known to have waited then. */
void ember_waits_lose (EmberWaits *waits, gint64 from_ns, gint64 to_ns);

/* Writes the waits under way, up to @time_ns. */
void ember_waits_flush (EmberWaits *waits, gint64 time_ns);
