/* The frames of the flame graph, and what pointer and keys do to them.
 *
 * Callers are always below: an inverted graph hangs from the top. The signal "zoom-changed" also
 * follows every new tree. */
#pragma once

#include "ui/drawing/canvas.h"
#include "ui/model/view-state.h"

#define EMBER_TYPE_FLAME_CANVAS (ember_flame_canvas_get_type ())
G_DECLARE_FINAL_TYPE (EmberFlameCanvas, ember_flame_canvas, EMBER, FLAME_CANVAS, EmberCanvas)

GtkWidget *ember_flame_canvas_new (EmberViewState *state);

/* Nodes are those of the state's tree. */
EmberNodeId ember_flame_canvas_get_zoom (EmberFlameCanvas *self);
void ember_flame_canvas_zoom (EmberFlameCanvas *self, EmberNodeId node);
