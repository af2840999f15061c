/* Columns of device pixels that are filled by hand, where a node for each would be too many. */
#pragma once

#include "ui/drawing/paint.h"

typedef struct {
  guint8 *pixels; /* premultiplied RGBA, rows from the top */
  guint width;
  guint height;
  EmberRect rect;
} EmberRaster;

/* Clear at first. @rect is at least a pixel each way. */
EmberRaster ember_raster_start (EmberRect rect, int scale);
/* Draws and frees it. */
void ember_raster_finish (EmberRaster *raster, GtkSnapshot *snapshot);

/* Heights are in pixels above the floor, and may end within one. Bars add up where they meet. */
void ember_raster_add_bar (const EmberRaster *raster, guint x, double bottom, double top,
                           GdkRGBA color);
void ember_raster_clear_column (const EmberRaster *raster, guint x);
/* Of the columns from @first up to @end, which are at least twice @radius. */
void ember_raster_round_corners (const EmberRaster *raster, guint first, guint end, guint radius);
/* Where those lie in the widget. */
EmberRect ember_raster_get_columns (const EmberRaster *raster, guint first, guint end);
