#include "ui/timeline/range-picker.h"

#include <math.h>

#include "analysis/format.h"
#include "ui/drawing/paint.h"
#include "ui/model/palette.h"

#define GRIP 5
#define LEAST_DRAG 4

typedef enum {
  HOLD_NOTHING, /* left of the axis */
  HOLD_NEW,
  HOLD_START,
  HOLD_END,
  HOLD_BOTH,
} Hold;

struct _EmberRangePicker {
  GObject parent_instance;

  GtkWidget *widget;
  EmberViewState *state;
  EmberTimeAxis *axis;
  int ruler_height;

  Hold hold;
  gboolean dragging;
  gint64 pressed_ns;
  gint64 from_ns, to_ns; /* when the drag began */
};

G_DEFINE_FINAL_TYPE (EmberRangePicker, ember_range_picker, G_TYPE_OBJECT)

static guint clicked_signal;

gboolean
ember_range_picker_get (EmberRangePicker *self, gint64 *from_ns, gint64 *to_ns)
{
  const EmberQuery *query = ember_view_state_get_query (self->state);

  *to_ns = MIN (query->to_ns, ember_time_axis_get_duration (self->axis));
  *from_ns = MIN (MAX (query->from_ns, ember_time_axis_get_beginning (self->axis)), *to_ns);
  return ember_query_has_range (query);
}

gboolean
ember_range_picker_is_dragging (EmberRangePicker *self)
{
  return self->dragging;
}

static double
get_left (EmberRangePicker *self)
{
  return round (ember_time_axis_get_x (self->axis, ember_time_axis_get_from (self->axis)));
}

static Hold
find_hold (EmberRangePicker *self, double x, double y)
{
  gint64 from_ns, to_ns;

  if (x < get_left (self) - GRIP)
    return HOLD_NOTHING;
  if (!ember_range_picker_get (self, &from_ns, &to_ns))
    return HOLD_NEW;

  double past_start = x - ember_time_axis_get_x (self->axis, from_ns);
  double past_end = x - ember_time_axis_get_x (self->axis, to_ns);
  if (MIN (fabs (past_start), fabs (past_end)) <= GRIP)
    return fabs (past_start) < fabs (past_end) ? HOLD_START : HOLD_END;
  return y < self->ruler_height && past_start > 0 && past_end < 0 ? HOLD_BOTH : HOLD_NEW;
}

/* Round times read better, and a pixel cannot tell them from the exact ones. */
static gint64
snap (EmberRangePicker *self, double x)
{
  gint64 grain_ns = ember_time_axis_get_grain (self->axis);
  gint64 duration_ns = ember_time_axis_get_duration (self->axis);
  gint64 time_ns = ember_time_axis_get_time (self->axis, x);

  if (time_ns == duration_ns)
    return time_ns;
  return MIN ((time_ns + grain_ns / 2) / grain_ns * grain_ns, duration_ns);
}

static void
apply (EmberRangePicker *self, gint64 a_ns, gint64 b_ns, gboolean commit)
{
  gboolean everything =
      a_ns == b_ns ||
      (MIN (a_ns, b_ns) == 0 && MAX (a_ns, b_ns) >= ember_time_axis_get_duration (self->axis));
  g_autoptr (EmberQuery) query = ember_query_with_range (
      ember_view_state_get_query (self->state), everything ? 0 : MIN (a_ns, b_ns),
      everything ? G_MAXINT64 : MAX (a_ns, b_ns));

  if (commit)
    ember_view_state_set_query (self->state, query);
  else if (a_ns != b_ns)
    ember_view_state_preview_query (self->state, query);
}

void
ember_range_picker_clear (EmberRangePicker *self)
{
  apply (self, 0, 0, TRUE);
}

void
ember_range_picker_nudge (EmberRangePicker *self, gboolean end, double pixels)
{
  gint64 from_ns, to_ns;

  if (!ember_range_picker_get (self, &from_ns, &to_ns)) {
    end = pixels > 0;
    from_ns = to_ns =
        end ? ember_time_axis_get_from (self->axis) : ember_time_axis_get_to (self->axis);
  }
  apply (self, end ? from_ns : to_ns,
         snap (self, ember_time_axis_get_x (self->axis, end ? to_ns : from_ns) + pixels), TRUE);
}

static void
drag_to (EmberRangePicker *self, double x, gboolean commit)
{
  gint64 time_ns = snap (self, CLAMP (x, get_left (self), gtk_widget_get_width (self->widget)));

  if (self->hold == HOLD_BOTH) {
    gint64 shift_ns = CLAMP (time_ns - self->pressed_ns, -self->from_ns,
                             ember_time_axis_get_duration (self->axis) - self->to_ns);
    apply (self, self->from_ns + shift_ns, self->to_ns + shift_ns, commit);
  } else if (self->hold == HOLD_NEW) {
    apply (self, self->pressed_ns, time_ns, commit);
  } else {
    apply (self, self->hold == HOLD_START ? self->to_ns : self->from_ns, time_ns, commit);
  }
}

static void
on_drag_begin (GtkGesture *drag, double x, double y, EmberRangePicker *self)
{
  gtk_widget_grab_focus (self->widget);
  ember_range_picker_get (self, &self->from_ns, &self->to_ns);
  self->hold = find_hold (self, x, y);
  self->pressed_ns = snap (self, MAX (x, get_left (self)));
  self->dragging = FALSE;
}

static void
on_drag_update (GtkGestureDrag *drag, double dx, double dy, EmberRangePicker *self)
{
  double x;

  if (self->hold == HOLD_NOTHING || (!self->dragging && fabs (dx) < LEAST_DRAG))
    return;
  self->dragging = TRUE;
  gtk_gesture_set_state (GTK_GESTURE (drag), GTK_EVENT_SEQUENCE_CLAIMED);
  gtk_gesture_drag_get_start_point (drag, &x, NULL);
  drag_to (self, x + dx, FALSE);
}

static void
on_drag_end (GtkGestureDrag *drag, double dx, double dy, EmberRangePicker *self)
{
  GdkEvent *event = gtk_event_controller_get_current_event (GTK_EVENT_CONTROLLER (drag));
  GdkEventType type = event != NULL ? gdk_event_get_event_type (event) : GDK_GRAB_BROKEN;
  double x, y;

  gtk_gesture_drag_get_start_point (drag, &x, &y);
  if (self->dragging)
    drag_to (self, x + dx, TRUE);
  else if ((type == GDK_BUTTON_RELEASE || type == GDK_TOUCH_END) && hypot (dx, dy) < 2 * LEAST_DRAG)
    g_signal_emit (self, clicked_signal, 0, x, y, gdk_event_get_modifier_state (event));
  self->dragging = FALSE;
}

static void
on_motion (EmberRangePicker *self, double x, double y)
{
  static const char *const cursors[] = {
    [HOLD_START] = "col-resize", [HOLD_END] = "col-resize", [HOLD_BOTH] = "grab"
  };
  GdkCursor *current = gtk_widget_get_cursor (self->widget);
  const char *wanted = cursors[find_hold (self, x, y)];

  if (!self->dragging &&
      g_strcmp0 (wanted, current != NULL ? gdk_cursor_get_name (current) : NULL) != 0)
    gtk_widget_set_cursor_from_name (self->widget, wanted);
}

static EmberRect
paint_length (EmberRangePicker *self, GtkSnapshot *snapshot, PangoLayout *text, gint64 length_ns,
              double left, double right)
{
  const EmberPalette *palette = ember_palette_get ();
  EmberFigure length = ember_format_duration (length_ns);
  double width = ember_measure_text (text, length.text, EMBER_TEXT_BOLD);
  double x = round ((left + right - width) / 2);

  if (right - left < width + 20)
    x = right + width + 20 < gtk_widget_get_width (self->widget) ? right + 9 : left - 9 - width;

  EmberRect pill = { x - 7, 3, width + 14, self->ruler_height - 6 };
  ember_paint_fill (snapshot, pill, pill.height / 2, palette->accent);
  ember_paint_text (snapshot, text, length.text, (EmberRect){ x, 0, width, self->ruler_height },
                    EMBER_TEXT_BOLD, palette->background);
  return pill;
}

EmberRect
ember_range_picker_paint (EmberRangePicker *self, GtkSnapshot *snapshot, PangoLayout *text)
{
  const EmberPalette *palette = ember_palette_get ();
  GdkRGBA veil = ember_color_fade (palette->background, 0.6F);
  double first = get_left (self);
  double last = gtk_widget_get_width (self->widget);
  double height = gtk_widget_get_height (self->widget);
  double top = self->ruler_height;
  gint64 from_ns, to_ns;

  if (!ember_range_picker_get (self, &from_ns, &to_ns))
    return (EmberRect){ 0 };

  double edges[] = { round (ember_time_axis_get_x (self->axis, from_ns)),
                     round (ember_time_axis_get_x (self->axis, to_ns)) };
  double left = CLAMP (edges[0], first, last);
  double right = CLAMP (edges[1], first, last);

  ember_paint_fill (snapshot, (EmberRect){ first, top, left - first, height - top }, 0, veil);
  ember_paint_fill (snapshot, (EmberRect){ right, top, last - right, height - top }, 0, veil);
  ember_paint_fill (snapshot, (EmberRect){ left, 0, right - left, top }, 0,
                    ember_color_fade (palette->accent, 0.14F));
  for (gsize i = 0; i < G_N_ELEMENTS (edges); i++)
    if (edges[i] >= first && edges[i] <= last)
      ember_paint_fill (snapshot, (EmberRect){ MIN (edges[i] - 1, last - 2), 0, 2, height }, 0,
                        palette->accent);
  if (edges[1] < first || edges[0] > last)
    return (EmberRect){ 0 };
  return paint_length (self, snapshot, text, to_ns - from_ns, left, right);
}

static void
ember_range_picker_class_init (EmberRangePickerClass *klass)
{
  clicked_signal =
      g_signal_new ("clicked", EMBER_TYPE_RANGE_PICKER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                    G_TYPE_NONE, 3, G_TYPE_DOUBLE, G_TYPE_DOUBLE, G_TYPE_UINT);
}

static void
ember_range_picker_init (EmberRangePicker *self)
{
}

void
ember_range_picker_set_ruler_height (EmberRangePicker *self, int height)
{
  self->ruler_height = height;
}

EmberRangePicker *
ember_range_picker_new (GtkWidget *widget, EmberViewState *state, EmberTimeAxis *axis)
{
  EmberRangePicker *self = g_object_new (EMBER_TYPE_RANGE_PICKER, NULL);
  GtkGesture *drag = gtk_gesture_drag_new ();
  GtkEventController *motion = gtk_event_controller_motion_new ();

  self->widget = widget;
  self->state = state;
  self->axis = axis;
  g_signal_connect_object (drag, "drag-begin", G_CALLBACK (on_drag_begin), self, 0);
  g_signal_connect_object (drag, "drag-update", G_CALLBACK (on_drag_update), self, 0);
  g_signal_connect_object (drag, "drag-end", G_CALLBACK (on_drag_end), self, 0);
  g_signal_connect_object (motion, "motion", G_CALLBACK (on_motion), self, G_CONNECT_SWAPPED);
  gtk_widget_add_controller (widget, GTK_EVENT_CONTROLLER (drag));
  gtk_widget_add_controller (widget, motion);
  return self;
}
