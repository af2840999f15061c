/* How the states of a thread look, and what they are called. */
#pragma once

#include "analysis/layout/states.h"
#include "ui/drawing/paint.h"

GdkRGBA ember_state_get_color (EmberThreadState state);
/* Translated: "Running", "Poll or network". */
const char *ember_state_get_title (EmberThreadState state);

/* A state is a bar that stands on the floor of its lane. Running fills the lane. A stall is a low
 * bar under a tint, and any other wait only a line: so shape tells them apart, as well as colour.
 */
double ember_state_get_height (EmberThreadState state, double lane_height);
#define EMBER_STALL_TINT 0.16F

/* A sample of that, for a legend. */
void ember_state_paint_key (GtkSnapshot *snapshot, EmberThreadState state, EmberRect rect);
