/* What pointing at a lane tells. */
#pragma once

#include "ui/timeline/lane-text.h"

typedef struct {
  const EmberLane *lane;
  const EmberActivity *activity;
  const EmberOccurrences *occurrences; /* or NULL */
  gboolean on_heading;
  gint64 from_ns; /* of the heading's figure, or else of one pixel */
  gint64 to_ns;
  EmberSpan span; /* under the pointer */
} EmberLaneSpot;

void ember_lane_spot_fill_tooltip (const EmberLaneSpot *spot, GtkTooltip *tooltip);
