/* Slices estimated from samples, for a profile that has no switch records. Private to the layouts.
 */
#pragma once

#include "profile/profile.h"

/* The usual time between two samples of a busy thread. At least 1. */
gint64 ember_series_estimate_period (const EmberSeries *series, guint32 n_threads);

/* The first metric whose samples are taken as time passes on a CPU, or EMBER_NONE: page faults,
 * say, tell nothing of how long a thread ran. */
EmberMetricId ember_profile_find_clock (const EmberProfile *profile);

/* The usual time between two samples of @metric; for waits, between two of the clock. */
gint64 ember_metric_estimate_period (const EmberProfile *profile, EmberMetricId metric);

/* Each sample of that metric stands for one period from its time on, or until the next on
 * its CPU or thread. Those that follow one another make one slice. Every end is EMBER_SLICE_CUT.
 * The kernel's idle task gets none. */
void ember_slices_estimate (EmberSlices *slices, const EmberProfile *profile);
