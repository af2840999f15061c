/* How the lanes of the timeline look.
 *
 * A column of device pixels is filled as high as its time was busy, so slices narrower than a pixel
 * neither vanish nor swell. */
#pragma once

#include "analysis/layout/lanes.h"
#include "analysis/layout/occurrences.h"
#include "ui/drawing/paint.h"

typedef struct {
  GtkSnapshot *snapshot;
  PangoLayout *text;
  int scale;
  const EmberActivity *activity;
  const EmberOccurrences *occurrences; /* or NULL */
  const EmberQuery *query;
  gint64 from_ns;
  gint64 to_ns;
} EmberLanePainter;

/* The activity between the painter's times. */
void ember_lane_paint_track (const EmberLanePainter *painter, const EmberLane *lane,
                             EmberRect rect);

/* The name, and the figure for the painter's times. */
void ember_lane_paint_heading (const EmberLanePainter *painter, const EmberLane *lane,
                               EmberRect rect);
/* The part of a heading, from its left, that folds the lane. */
#define EMBER_LANE_ARROW_WIDTH 22
