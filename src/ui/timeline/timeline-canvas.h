/* The ruler and the lanes of the timeline, and what pointer and keys do to them. */
#pragma once

#include "ui/drawing/canvas.h"
#include "ui/model/view-state.h"
#include "ui/timeline/time-axis.h"

/* The lanes' headings, left of the axis. */
#define EMBER_TIMELINE_GUTTER 200

#define EMBER_TYPE_TIMELINE_CANVAS (ember_timeline_canvas_get_type ())
G_DECLARE_FINAL_TYPE (EmberTimelineCanvas, ember_timeline_canvas, EMBER, TIMELINE_CANVAS,
                      EmberCanvas)

GtkWidget *ember_timeline_canvas_new (EmberViewState *state, EmberTimeAxis *axis);

/* Goes to the selected range first, if it is small in the view. */
void ember_timeline_canvas_zoom_in (EmberTimelineCanvas *self);
void ember_timeline_canvas_zoom_out (EmberTimelineCanvas *self);
void ember_timeline_canvas_show_all (EmberTimelineCanvas *self);
