#include "ui/timeline/timeline-canvas.h"

#include <glib/gi18n.h>
#include <math.h>

#include "ui/model/palette.h"
#include "ui/timeline/lane-paint.h"
#include "ui/timeline/lane-source.h"
#include "ui/timeline/lane-text.h"
#include "ui/timeline/range-picker.h"

#define GUTTER EMBER_TIMELINE_GUTTER
#define MARGIN 3
#define KEY_STEP 40

struct _EmberTimelineCanvas {
  EmberCanvas parent_instance;

  EmberViewState *state;
  EmberTimeAxis *axis;
  EmberRangePicker *picker;
  EmberLaneSource *source;
  GHashTable *folds;

  GArray *lanes; /* of the source's activity */
  guint n_cpu_lanes;
  int pitch;
  int ruler_height;
  guint64 cursor; /* the key of the lane that the keyboard is on, or 0 */
  guint hovered;  /* or EMBER_NONE */
};

G_DEFINE_FINAL_TYPE (EmberTimelineCanvas, ember_timeline_canvas, EMBER_TYPE_CANVAS)

static const EmberLane *
get_lane (EmberTimelineCanvas *self, guint index)
{
  return index < self->lanes->len ? &g_array_index (self->lanes, EmberLane, index) : NULL;
}

static guint
find_cursor (EmberTimelineCanvas *self)
{
  for (guint i = 0; i < self->lanes->len && self->cursor != 0; i++)
    if (get_lane (self, i)->key == self->cursor)
      return i;
  return EMBER_NONE;
}

/* In the content. A rule with a margin on each side parts the CPUs from the threads. */
static int
get_lane_offset (EmberTimelineCanvas *self, guint index)
{
  gboolean below_rule = self->n_cpu_lanes > 0 && index >= self->n_cpu_lanes;

  return self->ruler_height + MARGIN + (int) index * self->pitch + (below_rule ? 2 * MARGIN : 0);
}

static int
get_lane_y (EmberTimelineCanvas *self, guint index)
{
  return ember_canvas_get_top (EMBER_CANVAS (self)) + get_lane_offset (self, index);
}

/* The first lane that ends below @y; the number of lanes if none does. */
static guint
find_lane_from (EmberTimelineCanvas *self, double y)
{
  guint index = (guint) MAX (0, (y - get_lane_y (self, 0)) / self->pitch - 1);

  while (index < self->lanes->len && get_lane_y (self, index) + self->pitch <= y)
    index++;
  return MIN (index, self->lanes->len);
}

static guint
pick (EmberTimelineCanvas *self, double y)
{
  guint index = find_lane_from (self, y);

  return y >= self->ruler_height && index < self->lanes->len && y >= get_lane_y (self, index)
             ? index
             : EMBER_NONE;
}

static int
measure_content (EmberTimelineCanvas *self)
{
  int line_height = ember_canvas_get_line_height (EMBER_CANVAS (self));

  self->pitch = line_height + 4;
  self->ruler_height = line_height + 8;
  return get_lane_offset (self, self->lanes->len) + 2 * MARGIN;
}

static void
ember_timeline_canvas_measure (GtkWidget *widget, GtkOrientation orientation, int for_size,
                               int *minimum, int *natural, int *minimum_baseline,
                               int *natural_baseline)
{
  if (orientation == GTK_ORIENTATION_HORIZONTAL)
    *minimum = *natural = GUTTER + 100;
  else
    *natural = measure_content (EMBER_TIMELINE_CANVAS (widget));
}

static int
ember_timeline_canvas_arrange (EmberCanvas *canvas)
{
  EmberTimelineCanvas *self = EMBER_TIMELINE_CANVAS (canvas);
  int height = measure_content (self);

  ember_time_axis_set_place (self->axis, GUTTER, gtk_widget_get_width (GTK_WIDGET (self)) - GUTTER);
  ember_range_picker_set_ruler_height (self->picker, self->ruler_height);
  return height;
}

/* For the times in view. */
static EmberLanePainter
start_painting (EmberTimelineCanvas *self, GtkSnapshot *snapshot, PangoLayout *text)
{
  GtkWidget *widget = GTK_WIDGET (self);
  graphene_rect_t below_ruler = ember_rect_to_graphene ((EmberRect){
      0, self->ruler_height, gtk_widget_get_width (widget), gtk_widget_get_height (widget) });

  gtk_snapshot_push_clip (snapshot, &below_ruler);
  return (EmberLanePainter){
    .snapshot = snapshot,
    .text = text,
    .scale = gtk_widget_get_scale_factor (widget),
    .activity = ember_lane_source_get_activity (self->source),
    .occurrences = ember_lane_source_get_occurrences (self->source),
    .query = ember_view_state_get_query (self->state),
    .from_ns = ember_time_axis_get_from (self->axis),
    .to_ns = ember_time_axis_get_to (self->axis),
  };
}

/* Says whose the bands on the lanes are. */
static void
paint_key (EmberTimelineCanvas *self, GtkSnapshot *snapshot, PangoLayout *text)
{
  const EmberOccurrences *occurrences = ember_lane_source_get_occurrences (self->source);
  GdkRGBA ink = ember_color_fade (ember_palette_get ()->text, 0.9F);

  if (occurrences == NULL)
    return;
  ember_paint_fill (snapshot, (EmberRect){ 7, floor (self->ruler_height / 2.0) - 1, 10, 3 }, 0,
                    ink);
  ember_paint_text (snapshot, text,
                    occurrences->tree->profile->names->functions[occurrences->function].name,
                    (EmberRect){ EMBER_LANE_ARROW_WIDTH, 0, GUTTER - 100, self->ruler_height },
                    EMBER_TEXT_SYMBOL, ink);
}

static void
ember_timeline_canvas_draw_content (EmberCanvas *canvas, GtkSnapshot *snapshot)
{
  EmberTimelineCanvas *self = EMBER_TIMELINE_CANVAS (canvas);
  g_autoptr (PangoLayout) text = gtk_widget_create_pango_layout (GTK_WIDGET (self), NULL);
  GdkRGBA rule = ember_color_fade (ember_palette_get ()->text, 0.12F);
  int width = gtk_widget_get_width (GTK_WIDGET (self));
  int height = gtk_widget_get_height (GTK_WIDGET (self));

  if (ember_lane_source_get_activity (self->source) == NULL)
    return;
  ember_time_axis_paint_ticks (self->axis, snapshot, self->ruler_height, height);
  ember_paint_fill (snapshot, (EmberRect){ GUTTER - 1, 0, 1, height }, 0, rule);
  ember_paint_fill (snapshot, (EmberRect){ 0, self->ruler_height - 1, width, 1 }, 0, rule);
  paint_key (self, snapshot, text);

  EmberLanePainter painter = start_painting (self, snapshot, text);
  if (self->n_cpu_lanes > 0)
    ember_paint_fill (snapshot,
                      (EmberRect){ 0, get_lane_y (self, self->n_cpu_lanes) - MARGIN, width, 1 }, 0,
                      rule);
  for (guint i = find_lane_from (self, self->ruler_height);
       i < self->lanes->len && get_lane_y (self, i) < height; i++)
    ember_lane_paint_track (
        &painter, get_lane (self, i),
        (EmberRect){ GUTTER, get_lane_y (self, i) + 1, width - GUTTER, self->pitch - 2 });
  gtk_snapshot_pop (snapshot);
}

/* What the headings' figures are about: the selected range, or all of the capture. */
static void
get_figure_range (EmberTimelineCanvas *self, gint64 *from_ns, gint64 *to_ns)
{
  ember_range_picker_get (self->picker, from_ns, to_ns);
  *to_ns = MAX (*to_ns, *from_ns + 1);
}

static void
ember_timeline_canvas_draw_overlay (EmberCanvas *canvas, GtkSnapshot *snapshot)
{
  EmberTimelineCanvas *self = EMBER_TIMELINE_CANVAS (canvas);
  GtkWidget *widget = GTK_WIDGET (self);
  g_autoptr (PangoLayout) text = gtk_widget_create_pango_layout (widget, NULL);
  const EmberPalette *palette = ember_palette_get ();

  if (ember_lane_source_get_activity (self->source) == NULL)
    return;
  ember_time_axis_paint_labels (self->axis, snapshot, text, self->ruler_height,
                                ember_range_picker_paint (self->picker, snapshot, text));

  EmberLanePainter painter = start_painting (self, snapshot, text);
  get_figure_range (self, &painter.from_ns, &painter.to_ns);
  for (guint i = find_lane_from (self, self->ruler_height);
       i < self->lanes->len && get_lane_y (self, i) < gtk_widget_get_height (widget); i++) {
    EmberRect row = { 0, get_lane_y (self, i), gtk_widget_get_width (widget), self->pitch };

    if (i == self->hovered)
      ember_paint_fill (snapshot, row, 0, ember_color_fade (palette->text, 0.05F));
    row.width = GUTTER - 1;
    ember_lane_paint_heading (&painter, get_lane (self, i), row);
    if (get_lane (self, i)->key == self->cursor && gtk_widget_has_visible_focus (widget))
      ember_paint_outline (snapshot, row, 4, 2, ember_color_fade (palette->accent, 0.6F));
  }
  gtk_snapshot_pop (snapshot);
}

static void
describe_range (EmberTimelineCanvas *self, GString *text, gboolean selected, gint64 from_ns,
                gint64 to_ns)
{
  gint64 step_ns = MAX ((to_ns - from_ns) / 100, 1);

  g_string_append_printf (text, selected ? _ ("Selected: %s to %s.") : _ ("Showing %s to %s."),
                          ember_format_time (from_ns, step_ns).text,
                          ember_format_time (to_ns, step_ns).text);
  g_string_append_c (text, ' ');
}

static void
update_description (EmberTimelineCanvas *self)
{
  const EmberActivity *activity = ember_lane_source_get_activity (self->source);
  const EmberOccurrences *occurrences = ember_lane_source_get_occurrences (self->source);
  const EmberLane *lane = get_lane (self, find_cursor (self));
  g_autoptr (GString) text = g_string_new (NULL);
  gint64 from_ns, to_ns;

  if (activity == NULL)
    return;
  describe_range (self, text, FALSE, ember_time_axis_get_from (self->axis),
                  ember_time_axis_get_to (self->axis));
  if (ember_range_picker_get (self->picker, &from_ns, &to_ns))
    describe_range (self, text, TRUE, from_ns, to_ns);
  if (lane != NULL) {
    g_autofree char *name = ember_lane_get_name (lane, activity);

    get_figure_range (self, &from_ns, &to_ns);
    g_string_append_printf (text, _ ("Lane: %s %s."), name,
                            ember_lane_get_figure (lane, activity, from_ns, to_ns).text);
    if (occurrences != NULL && ember_lane_has_activity (lane))
      ember_lane_describe_occurrences (text, lane, occurrences, from_ns, to_ns);
  }
  ember_canvas_set_description (EMBER_CANVAS (self), g_strchomp (text->str));
}

static void
list_lanes (EmberTimelineCanvas *self)
{
  const EmberActivity *activity = ember_lane_source_get_activity (self->source);
  guint n_before = self->lanes->len;

  g_array_unref (self->lanes);
  self->lanes = ember_lanes_list (activity, self->folds);
  self->n_cpu_lanes = 0;
  while (self->n_cpu_lanes < self->lanes->len &&
         ember_lane_is_of_cpus (get_lane (self, self->n_cpu_lanes)))
    self->n_cpu_lanes++;

  ember_time_axis_set_duration (self->axis, activity->profile->duration_ns);
  ember_canvas_rearrange (EMBER_CANVAS (self));
  if (self->lanes->len != n_before)
    gtk_widget_queue_resize (GTK_WIDGET (self));
  update_description (self);
}

static void
on_view_moved (EmberTimelineCanvas *self)
{
  ember_canvas_redraw (EMBER_CANVAS (self));
  update_description (self);
}

/* The lanes are drawn anew only when the source has followed. */
static void
on_query_changed (EmberTimelineCanvas *self)
{
  gtk_widget_queue_draw (GTK_WIDGET (self));
  update_description (self);
}

static void
toggle_fold (EmberTimelineCanvas *self, const EmberLane *lane)
{
  ember_folds_toggle (self->folds, lane);
  list_lanes (self);
}

static void
activate_lane (EmberTimelineCanvas *self, const EmberLane *lane, gboolean fold, guint modifiers)
{
  self->cursor = lane->key;
  if (lane->foldable &&
      (fold || !ember_lane_has_activity (lane) || lane->kind == EMBER_LANE_ALL_CPUS)) {
    toggle_fold (self, lane);
    return;
  }

  g_autoptr (EmberQuery) query = ember_lane_choose (
      lane, ember_lane_source_get_activity (self->source), ember_view_state_get_query (self->state),
      (modifiers & GDK_CONTROL_MASK) != 0);
  ember_view_state_set_query (self->state, query);
}

static void
on_clicked (EmberTimelineCanvas *self, double x, double y, guint modifiers)
{
  const EmberLane *lane = get_lane (self, pick (self, y));

  if (lane != NULL)
    activate_lane (self, lane, x < EMBER_LANE_ARROW_WIDTH, modifiers);
  else if (x >= GUTTER)
    ember_range_picker_clear (self->picker);
}

static gint64
get_middle (EmberTimelineCanvas *self)
{
  return ember_time_axis_get_from (self->axis) / 2 + ember_time_axis_get_to (self->axis) / 2;
}

void
ember_timeline_canvas_zoom_in (EmberTimelineCanvas *self)
{
  gint64 in_view_ns = ember_time_axis_get_to (self->axis) - ember_time_axis_get_from (self->axis);
  gint64 from_ns, to_ns;

  if (ember_range_picker_get (self->picker, &from_ns, &to_ns) &&
      to_ns - from_ns < in_view_ns / 4 * 3)
    ember_time_axis_show (self->axis, from_ns - (to_ns - from_ns) / 20,
                          to_ns + (to_ns - from_ns) / 20);
  else
    ember_time_axis_zoom (self->axis, 2, get_middle (self));
}

void
ember_timeline_canvas_zoom_out (EmberTimelineCanvas *self)
{
  ember_time_axis_zoom (self->axis, 0.5, get_middle (self));
}

void
ember_timeline_canvas_show_all (EmberTimelineCanvas *self)
{
  ember_time_axis_show (self->axis, 0, ember_time_axis_get_duration (self->axis));
}

static void
move_cursor (EmberTimelineCanvas *self, guint key)
{
  guint index = find_cursor (self);
  guint last = self->lanes->len - 1;

  if (key == GDK_KEY_End)
    index = last;
  else if (key == GDK_KEY_Home || index == EMBER_NONE)
    index = 0;
  else
    index = key == GDK_KEY_Down ? MIN (index + 1, last) : MAX (index, 1) - 1;
  self->cursor = get_lane (self, index)->key;
  ember_canvas_reveal (EMBER_CANVAS (self), get_lane_y (self, index) - self->ruler_height - MARGIN,
                       self->ruler_height + self->pitch + 3 * MARGIN);
  on_query_changed (self);
}

static gboolean
on_key_pressed (EmberTimelineCanvas *self, guint key, guint code, GdkModifierType modifiers)
{
  const EmberLane *lane = get_lane (self, find_cursor (self));
  double step = key == GDK_KEY_Left ? -KEY_STEP : KEY_STEP;

  if (self->lanes->len == 0 || (modifiers & GDK_ALT_MASK))
    return FALSE;

  if (key == GDK_KEY_Up || key == GDK_KEY_Down || key == GDK_KEY_Home || key == GDK_KEY_End)
    move_cursor (self, key);
  else if ((key == GDK_KEY_Left || key == GDK_KEY_Right) && (modifiers & GDK_SHIFT_MASK))
    ember_range_picker_nudge (self->picker, !(modifiers & GDK_CONTROL_MASK), step);
  else if (key == GDK_KEY_Left || key == GDK_KEY_Right)
    ember_time_axis_pan (self->axis, 2 * step);
  else if (lane != NULL &&
           (key == GDK_KEY_Return || key == GDK_KEY_KP_Enter || key == GDK_KEY_space))
    activate_lane (self, lane, key == GDK_KEY_space, modifiers);
  else if (key == GDK_KEY_plus || key == GDK_KEY_equal || key == GDK_KEY_KP_Add)
    ember_timeline_canvas_zoom_in (self);
  else if (key == GDK_KEY_minus || key == GDK_KEY_KP_Subtract)
    ember_timeline_canvas_zoom_out (self);
  else if (key == GDK_KEY_0 || key == GDK_KEY_BackSpace)
    ember_timeline_canvas_show_all (self);
  else
    return FALSE;
  return TRUE;
}

static void
on_motion (EmberTimelineCanvas *self, double x, double y)
{
  if (self->hovered != pick (self, y))
    gtk_widget_queue_draw (GTK_WIDGET (self));
  self->hovered = pick (self, y);
}

static void
on_leave (EmberTimelineCanvas *self)
{
  on_motion (self, 0, 0);
}

static gboolean
ember_timeline_canvas_query_tooltip (GtkWidget *widget, int x, int y, gboolean by_keyboard,
                                     GtkTooltip *tooltip)
{
  EmberTimelineCanvas *self = EMBER_TIMELINE_CANVAS (widget);
  guint index = pick (self, y);
  gboolean on_track = x >= GUTTER;
  gint64 from_ns = ember_time_axis_get_time (self->axis, x);
  gint64 to_ns = MAX (ember_time_axis_get_time (self->axis, x + 1), from_ns + 1);

  if (index == EMBER_NONE)
    return FALSE;
  if (!on_track)
    get_figure_range (self, &from_ns, &to_ns);
  ember_lane_fill_tooltip (get_lane (self, index), ember_lane_source_get_activity (self->source),
                           ember_lane_source_get_occurrences (self->source), from_ns, to_ns,
                           on_track, tooltip);
  gtk_tooltip_set_tip_area (tooltip,
                            &(GdkRectangle){ on_track ? x - 40 : 0, get_lane_y (self, index),
                                             on_track ? 80 : GUTTER, self->pitch });
  return TRUE;
}

static void
ember_timeline_canvas_finalize (GObject *object)
{
  EmberTimelineCanvas *self = EMBER_TIMELINE_CANVAS (object);

  g_clear_object (&self->picker);
  g_clear_object (&self->source);
  g_clear_object (&self->axis);
  g_clear_object (&self->state);
  g_hash_table_unref (self->folds);
  g_array_unref (self->lanes);
  G_OBJECT_CLASS (ember_timeline_canvas_parent_class)->finalize (object);
}

static void
ember_timeline_canvas_class_init (EmberTimelineCanvasClass *klass)
{
  EmberCanvasClass *canvas_class = EMBER_CANVAS_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = ember_timeline_canvas_finalize;
  GTK_WIDGET_CLASS (klass)->measure = ember_timeline_canvas_measure;
  GTK_WIDGET_CLASS (klass)->query_tooltip = ember_timeline_canvas_query_tooltip;
  canvas_class->arrange = ember_timeline_canvas_arrange;
  canvas_class->draw_content = ember_timeline_canvas_draw_content;
  canvas_class->draw_overlay = ember_timeline_canvas_draw_overlay;
}

static void
ember_timeline_canvas_init (EmberTimelineCanvas *self)
{
  self->folds = ember_folds_new ();
  self->lanes = g_array_new (FALSE, FALSE, sizeof (EmberLane));
  self->hovered = EMBER_NONE;
  self->pitch = 1;
  ember_canvas_listen (EMBER_CANVAS (self), G_CALLBACK (on_motion), G_CALLBACK (on_leave),
                       G_CALLBACK (on_key_pressed));
  g_signal_connect (self, "state-flags-changed", G_CALLBACK (gtk_widget_queue_draw), NULL);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Timeline"), -1);
}

GtkWidget *
ember_timeline_canvas_new (EmberViewState *state, EmberTimeAxis *axis)
{
  EmberTimelineCanvas *self = g_object_new (EMBER_TYPE_TIMELINE_CANVAS, NULL);

  self->state = g_object_ref (state);
  self->axis = g_object_ref (axis);
  self->source = ember_lane_source_new (state);
  self->picker = ember_range_picker_new (GTK_WIDGET (self), state, axis);
  ember_time_axis_attach (axis, GTK_WIDGET (self));

  g_signal_connect_object (self->source, "changed", G_CALLBACK (list_lanes), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (self->picker, "clicked", G_CALLBACK (on_clicked), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (axis, "changed", G_CALLBACK (on_view_moved), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (axis, "value-changed", G_CALLBACK (on_view_moved), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (state, "query-changed", G_CALLBACK (on_query_changed), self,
                           G_CONNECT_SWAPPED);
  return GTK_WIDGET (self);
}
