/* Chooses the query's range on a widget that has a time axis: a drag makes one or moves an edge,
 * and a drag in the ruler between the edges moves both. The view follows while the drag lasts.
 *
 * The signal "clicked" (double x, double y, guint modifiers) reports a press that was no drag. */
#pragma once

#include "ui/model/view-state.h"
#include "ui/timeline/time-axis.h"

#define EMBER_TYPE_RANGE_PICKER (ember_range_picker_get_type ())
G_DECLARE_FINAL_TYPE (EmberRangePicker, ember_range_picker, EMBER, RANGE_PICKER, GObject)

/* @widget owns the result, and must keep @state and @axis alive. */
EmberRangePicker *ember_range_picker_new (GtkWidget *widget, EmberViewState *state,
                                          EmberTimeAxis *axis);
void ember_range_picker_set_ruler_height (EmberRangePicker *self, int height);

/* The query's range, cut to the capture. Returns whether there is one. */
gboolean ember_range_picker_get (EmberRangePicker *self, gint64 *from_ns, gint64 *to_ns);
gboolean ember_range_picker_is_dragging (EmberRangePicker *self);
void ember_range_picker_clear (EmberRangePicker *self);

/* For the keyboard: moves the end, or else the start. With no range, starts one in view. */
void ember_range_picker_nudge (EmberRangePicker *self, gboolean end, double pixels);

/* Dims what lies outside the range, and draws its edges and its length.
 * Returns the part of the ruler that the length takes. */
EmberRect ember_range_picker_paint (EmberRangePicker *self, GtkSnapshot *snapshot,
                                    PangoLayout *text);
