/* A program's marks and logs in three tables. A click leads from a name to its spans, and from a
 * span to the flame graph of its time and process, by the action "capture.view". */
#pragma once

#include <gtk/gtk.h>

#include "ui/model/view-state.h"

#define EMBER_TYPE_MARKS_VIEW (ember_marks_view_get_type ())
G_DECLARE_FINAL_TYPE (EmberMarksView, ember_marks_view, EMBER, MARKS_VIEW, GtkBox)

GtkWidget *ember_marks_view_new (EmberViewState *state);
