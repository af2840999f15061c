/* The lanes of the timeline, and how far down each lies. Places are from the top of the first. */
#pragma once

#include "analysis/layout/lanes.h"

/* Above the first lane, below the last, and on each side of the rule between two parts. */
#define EMBER_LANE_MARGIN 3

typedef struct {
  GArray *lanes; /* EmberLanes */
  int *tops;     /* one more than there are lanes */
  int pitch;
} EmberLaneRows;

/* Takes @lanes. Place them before asking where they are. */
void ember_lane_rows_set (EmberLaneRows *rows, GArray *lanes);
/* @pitch is the height of most lanes. Returns that of them all. */
int ember_lane_rows_place (EmberLaneRows *rows, int pitch);
void ember_lane_rows_clear (EmberLaneRows *rows);

/* NULL for any index that there is not. */
const EmberLane *ember_lane_rows_get (const EmberLaneRows *rows, guint index);
int ember_lane_rows_get_height (const EmberLaneRows *rows, guint index);
gboolean ember_lane_rows_starts_part (const EmberLaneRows *rows, guint index);

/* The first lane that ends below @y; the number of lanes if none does. */
guint ember_lane_rows_find_from (const EmberLaneRows *rows, double y);
/* These give an index, or EMBER_NONE. */
guint ember_lane_rows_find_key (const EmberLaneRows *rows, guint64 key);
/* Its own lane, or else that of its group. */
guint ember_lane_rows_find_thread (const EmberLaneRows *rows, const EmberActivity *activity,
                                   EmberThreadId thread);
