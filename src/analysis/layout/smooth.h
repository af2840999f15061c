/* Calms the flicker of slices that are about as long as a bin. */
#pragma once

#include "analysis/layout/activity.h"

/* Spreads the time evenly over each run of @cell bins in which activity goes up and down several
 * times. No time is lost or added, and an edge or a lone slice stays where it is. */
void ember_bins_smooth (EmberBin *bins, guint n_bins, guint cell);
