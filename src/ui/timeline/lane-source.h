/* Keeps the timeline's indices in step with the state, on a worker. "changed" says that one of
 * them is new. Until then the last stays, so its profile may be older than the state's. */
#pragma once

#include "analysis/layout/occurrences.h"
#include "ui/model/view-state.h"

#define EMBER_TYPE_LANE_SOURCE (ember_lane_source_get_type ())
G_DECLARE_FINAL_TYPE (EmberLaneSource, ember_lane_source, EMBER, LANE_SOURCE, GObject)

EmberLaneSource *ember_lane_source_new (EmberViewState *state);

/* NULL at first, and for a profile without times. */
EmberActivity *ember_lane_source_get_activity (EmberLaneSource *self);
/* Of the selected function in that activity, or NULL. */
EmberOccurrences *ember_lane_source_get_occurrences (EmberLaneSource *self);
