/* The cells of the heat map, and what pointer and keys do to them. They are of the whole capture,
 * whatever the range. */
#pragma once

#include "ui/drawing/canvas.h"
#include "ui/model/view-state.h"

#define EMBER_TYPE_HEAT_CANVAS (ember_heat_canvas_get_type ())
G_DECLARE_FINAL_TYPE (EmberHeatCanvas, ember_heat_canvas, EMBER, HEAT_CANVAS, EmberCanvas)

GtkWidget *ember_heat_canvas_new (EmberViewState *state);
