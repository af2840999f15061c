/* How the lanes of the timeline look, each between the times of its painter.
 *
 * A column of device pixels is filled as high as its time was busy, so slices narrower than a pixel
 * neither vanish nor swell. */
#pragma once

#include "analysis/layout/occurrences.h"
#include "analysis/layout/spans.h"
#include "ui/drawing/raster.h"

typedef struct {
  GtkSnapshot *snapshot;
  PangoLayout *text;
  int scale;
  const EmberActivity *activity;
  const EmberOccurrences *occurrences; /* or NULL */
  const EmberQuery *query;
  gint64 from_ns;
  gint64 to_ns;
  double full_rate; /* the events a second that fill a thread's lane */
} EmberLanePainter;

/* Any lane. @rect is at least a pixel each way, here and below. */
void ember_lane_paint (const EmberLanePainter *painter, const EmberLane *lane, EmberRect rect);

/* The highest events a second among the bars of a lane that is @width wide; 0 if it has none. */
double ember_lane_find_peak_rate (const EmberLanePainter *painter, const EmberLane *lane,
                                  double width);
GdkRGBA ember_group_get_color (const EmberActivity *activity, guint32 group);
/* Where a stretch of time lies in a lane, cut to it. */
EmberRect ember_lane_painter_place (const EmberLanePainter *painter, EmberRect rect,
                                    gint64 start_ns, gint64 end_ns);

/* The parts of that, each in a file of its own. */

/* Shapes the stretches of one thread or program in @raster, draws that, and labels them. */
void ember_cpu_paint_blocks (const EmberLanePainter *painter, const EmberLane *lane,
                             const EmberBin *bins, guint n_bins, EmberRaster *raster);
/* Where a CPU was offline or throttled, and where records were lost. */
void ember_lane_paint_gaps (const EmberLanePainter *painter, const EmberLane *lane, EmberRect rect);
void ember_plot_paint (const EmberLanePainter *painter, const EmberPlot *plot, EmberRect rect);
void ember_marks_paint (const EmberLanePainter *painter, const EmberMarkRow *row, EmberRect rect);

/* The name, and @figure on the right. */
void ember_lane_paint_heading (const EmberLanePainter *painter, const EmberLane *lane,
                               const char *figure, EmberRect rect);
/* The part of a heading, from its left, that folds the lane. */
#define EMBER_LANE_ARROW_WIDTH 22
