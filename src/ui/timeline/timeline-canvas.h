/* The ruler and the lanes of the timeline, and what pointer and keys do to them. */
#pragma once

#include "ui/drawing/canvas.h"
#include "ui/model/view-state.h"
#include "ui/timeline/legend.h"
#include "ui/timeline/timeline-scene.h"

#define EMBER_TYPE_TIMELINE_CANVAS (ember_timeline_canvas_get_type ())
G_DECLARE_FINAL_TYPE (EmberTimelineCanvas, ember_timeline_canvas, EMBER, TIMELINE_CANVAS,
                      EmberCanvas)

/* It keeps @legend up to date. */
GtkWidget *ember_timeline_canvas_new (EmberViewState *state, EmberTimeAxis *axis,
                                      EmberLegend *legend);

/* Goes to the selected range first, if it is small in the view. */
void ember_timeline_canvas_zoom_in (EmberTimelineCanvas *self);
void ember_timeline_canvas_zoom_out (EmberTimelineCanvas *self);
void ember_timeline_canvas_show_all (EmberTimelineCanvas *self);
