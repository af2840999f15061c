/* The ruler and calls of the stack chart, and what pointer and keys do to them. */
#pragma once

#include "analysis/layout/thread-calls.h"
#include "ui/drawing/canvas.h"
#include "ui/model/view-state.h"
#include "ui/timeline/time-axis.h"

#define EMBER_TYPE_STACK_CANVAS (ember_stack_canvas_get_type ())
G_DECLARE_FINAL_TYPE (EmberStackCanvas, ember_stack_canvas, EMBER, STACK_CANVAS, EmberCanvas)

GtkWidget *ember_stack_canvas_new (EmberViewState *state, EmberTimeAxis *axis);

/* Takes @calls, which has samples or is NULL. The zoom stays while the thread and range do. */
void ember_stack_canvas_set_calls (EmberStackCanvas *self, EmberThreadCalls *calls);
void ember_stack_canvas_show_all (EmberStackCanvas *self);
