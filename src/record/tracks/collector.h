/* Turns readings into the tracks and points of a profile. The thread that builds it uses this. */
#pragma once

#include "profile/profile.h"
#include "record/tracks/readings.h"

typedef struct _EmberCollector EmberCollector;

/* @profile must outlive it. Each program of @command_pid, unless that is 0, began with an exec and
 * so with nothing resident. */
EmberCollector *ember_collector_new (EmberProfile *profile, gint32 command_pid);
void ember_collector_free (EmberCollector *collector);

/* Takes the readings from before profile->duration_ns, by when it is known which program a pid was.
 * Only changes are stored. The tracks of a process that has ended end with NaN. */
void ember_collector_take (EmberCollector *collector, EmberReadings *readings);

/* Likewise for a recording's last readings. If it was of one process that has ended, @peak_bytes is
 * the most that it is known to have had resident, or 0. */
void ember_collector_finish (EmberCollector *collector, EmberReadings *readings,
                             guint64 peak_bytes);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberCollector, ember_collector_free)
