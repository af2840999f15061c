/* Slices estimated from samples, for a profile that has no switch records. Private to the layouts.
 */
#pragma once

#include "profile/profile.h"

/* The usual time between two samples of a busy thread. At least 1. */
gint64 ember_series_estimate_period (const EmberSeries *series, guint32 n_threads);

/* Each sample of the default metric stands for one period from its time on, or until the next on
 * its CPU or thread. Those that follow one another make one slice. Every end is EMBER_SLICE_CUT. */
void ember_slices_estimate (EmberSlices *slices, const EmberProfile *profile);
