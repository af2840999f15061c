/* A thread that polls track sources, each at its own pace. */
#pragma once

#include "record/tracks/process-memory.h"

typedef struct _EmberPoller EmberPoller;

/* Polls those of the NULL-terminated @sources whose may_block is as given; and the processes, if it
 * is FALSE. Time 0 is @start_ns on CLOCK_MONOTONIC. @sources and the roots' paths must last. */
EmberPoller *ember_poller_new (const EmberTrackSource *const *sources, gboolean may_block,
                               EmberRoots roots, guint64 start_ns);

/* These live as long as the poller. */
EmberReadings *ember_poller_get_readings (EmberPoller *poller);
EmberProcessMemory *ember_poller_get_processes (EmberPoller *poller); /* NULL where it may block */

/* Has each source polled a last time. Does not wait for long for one that blocks: the thread then
 * ends by itself. */
void ember_poller_stop (EmberPoller *poller);

/* Stops it too. */
void ember_poller_free (EmberPoller *poller);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberPoller, ember_poller_free)
