/* Which threads deserve the top of the timeline. */
#pragma once

#include "analysis/layout/states.h"

/* Idle is less than this fraction of the costliest thread. */
#define EMBER_IDLE_DIVISOR 200

/* Sums over the whole profile, by EmberThreadId. */
typedef struct {
  gint64 busy_ns;
  gint64 waited_ns;   /* but not in EMBER_STATE_OTHERS */
  gint64 involved_ns; /* that it was stalled, or that another was until this one woke it */
  guint32 n_involved;
} EmberThreadRecord;

/* @states (optional) holds the EmberThreadState of each wait. Free the result with g_free(). */
EmberThreadRecord *ember_threads_sum_up (const EmberProfile *profile, const EmberSlices *slices,
                                         const guint8 *states);

/* By EmberThreadId: its cost in @metric, but for two things. Idle waiting does not count, or a pool
 * would lead under "wall": that for a signal or the end of another thread, and all of a thread that
 * hardly runs and holds nobody up. And a thread that is often stalled, or stalls others, is never
 * so cheap as to be idle. */
gint64 *ember_threads_weigh (const EmberProfile *profile, const EmberThreadRecord *records,
                             EmberMetricId metric);
