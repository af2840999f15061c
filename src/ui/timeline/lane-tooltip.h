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

typedef struct {
  char *heading;
  char *note;
  char *body;
} EmberLaneTip;

EmberLaneTip ember_lane_spot_describe (const EmberLaneSpot *spot);
void ember_lane_tip_clear (EmberLaneTip *tip);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (EmberLaneTip, ember_lane_tip_clear)
