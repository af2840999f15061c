#include "ui/drawing/canvas.h"

#include <math.h>

#include "ui/model/palette.h"

typedef struct {
  GtkAdjustment *hadjustment;
  GtkAdjustment *vadjustment;
  gboolean from_bottom;
  int content_height;
  int scrolled; /* from the edge that the content rests on */
  gboolean configuring;

  GskRenderNode *content;
  const EmberPalette *content_palette;
} EmberCanvasPrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_CODE (EmberCanvas, ember_canvas, GTK_TYPE_WIDGET,
                                  G_ADD_PRIVATE (EmberCanvas)
                                      G_IMPLEMENT_INTERFACE (GTK_TYPE_SCROLLABLE, NULL))

enum {
  PROP_HADJUSTMENT = 1,
  PROP_VADJUSTMENT,
  PROP_HSCROLL_POLICY,
  PROP_VSCROLL_POLICY,
};

static int
get_overflow (EmberCanvas *self)
{
  EmberCanvasPrivate *priv = ember_canvas_get_instance_private (self);

  return priv->content_height - gtk_widget_get_height (GTK_WIDGET (self));
}

int
ember_canvas_get_top (EmberCanvas *self)
{
  EmberCanvasPrivate *priv = ember_canvas_get_instance_private (self);

  return priv->from_bottom ? priv->scrolled - get_overflow (self) : -priv->scrolled;
}

void
ember_canvas_redraw (EmberCanvas *self)
{
  EmberCanvasPrivate *priv = ember_canvas_get_instance_private (self);

  g_clear_pointer (&priv->content, gsk_render_node_unref);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
scroll_to (EmberCanvas *self, int scrolled)
{
  EmberCanvasPrivate *priv = ember_canvas_get_instance_private (self);
  int height = gtk_widget_get_height (GTK_WIDGET (self));

  priv->scrolled = MAX (0, MIN (scrolled, get_overflow (self)));
  priv->configuring = TRUE;
  if (priv->vadjustment != NULL)
    gtk_adjustment_configure (priv->vadjustment, MAX (0, -ember_canvas_get_top (self)), 0,
                              MAX (priv->content_height, height), 20, height * 0.9, height);
  priv->configuring = FALSE;
  ember_canvas_redraw (self);
}

void
ember_canvas_rearrange (EmberCanvas *self)
{
  EmberCanvasPrivate *priv = ember_canvas_get_instance_private (self);

  priv->content_height = EMBER_CANVAS_GET_CLASS (self)->arrange (self);
  scroll_to (self, priv->scrolled);
}

void
ember_canvas_set_from_bottom (EmberCanvas *self, gboolean from_bottom)
{
  EmberCanvasPrivate *priv = ember_canvas_get_instance_private (self);

  if (priv->from_bottom != from_bottom) {
    priv->from_bottom = from_bottom;
    scroll_to (self, 0);
  }
}

void
ember_canvas_reveal (EmberCanvas *self, int y, int height)
{
  EmberCanvasPrivate *priv = ember_canvas_get_instance_private (self);
  int down = y < 0 ? y : MAX (0, y + height - gtk_widget_get_height (GTK_WIDGET (self)));

  if (down != 0)
    scroll_to (self, priv->scrolled + (priv->from_bottom ? -down : down));
}

int
ember_canvas_get_line_height (EmberCanvas *self)
{
  PangoContext *context = gtk_widget_get_pango_context (GTK_WIDGET (self));
  PangoFontMetrics *metrics = pango_context_get_metrics (context, NULL, NULL);
  int height = pango_font_metrics_get_ascent (metrics) + pango_font_metrics_get_descent (metrics);

  pango_font_metrics_unref (metrics);
  return PANGO_PIXELS_CEIL (height);
}

void
ember_canvas_listen (EmberCanvas *self, GCallback on_motion, GCallback on_leave,
                     GCallback on_key_pressed)
{
  GtkEventController *motion = gtk_event_controller_motion_new ();
  GtkEventController *keys = gtk_event_controller_key_new ();

  g_signal_connect_swapped (motion, "motion", on_motion, self);
  g_signal_connect_swapped (motion, "leave", on_leave, self);
  g_signal_connect_swapped (keys, "key-pressed", on_key_pressed, self);
  gtk_widget_add_controller (GTK_WIDGET (self), motion);
  gtk_widget_add_controller (GTK_WIDGET (self), keys);
}

void
ember_canvas_set_description (EmberCanvas *self, const char *text)
{
  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, text,
                                  -1);
}

static void
on_scrolled (EmberCanvas *self, GtkAdjustment *adjustment)
{
  EmberCanvasPrivate *priv = ember_canvas_get_instance_private (self);
  int value = (int) lround (gtk_adjustment_get_value (adjustment));

  if (priv->configuring)
    return;
  priv->scrolled = priv->from_bottom ? MAX (0, get_overflow (self) - value) : value;
  ember_canvas_redraw (self);
}

static void
set_vadjustment (EmberCanvas *self, GtkAdjustment *adjustment)
{
  EmberCanvasPrivate *priv = ember_canvas_get_instance_private (self);

  if (priv->vadjustment != NULL)
    g_signal_handlers_disconnect_by_data (priv->vadjustment, self);
  g_set_object (&priv->vadjustment, adjustment);
  if (adjustment != NULL)
    g_signal_connect_swapped (adjustment, "value-changed", G_CALLBACK (on_scrolled), self);
}

static void
ember_canvas_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  ember_canvas_rearrange (EMBER_CANVAS (widget));
}

static void
ember_canvas_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  EmberCanvas *self = EMBER_CANVAS (widget);
  EmberCanvasPrivate *priv = ember_canvas_get_instance_private (self);

  if (priv->content == NULL || priv->content_palette != ember_palette_get ()) {
    GtkSnapshot *content = gtk_snapshot_new ();

    EMBER_CANVAS_GET_CLASS (self)->draw_content (self, content);
    g_clear_pointer (&priv->content, gsk_render_node_unref);
    priv->content = gtk_snapshot_free_to_node (content);
    priv->content_palette = ember_palette_get ();
  }
  if (priv->content != NULL)
    gtk_snapshot_append_node (snapshot, priv->content);
  EMBER_CANVAS_GET_CLASS (self)->draw_overlay (self, snapshot);
}

static void
ember_canvas_get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  EmberCanvasPrivate *priv = ember_canvas_get_instance_private (EMBER_CANVAS (object));

  if (id == PROP_HADJUSTMENT || id == PROP_VADJUSTMENT)
    g_value_set_object (value, id == PROP_HADJUSTMENT ? priv->hadjustment : priv->vadjustment);
  else
    g_value_set_enum (value, GTK_SCROLL_MINIMUM);
}

static void
ember_canvas_set_property (GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  EmberCanvas *self = EMBER_CANVAS (object);
  EmberCanvasPrivate *priv = ember_canvas_get_instance_private (self);

  if (id == PROP_HADJUSTMENT)
    g_set_object (&priv->hadjustment, g_value_get_object (value));
  else if (id == PROP_VADJUSTMENT)
    set_vadjustment (self, g_value_get_object (value));
}

static void
ember_canvas_finalize (GObject *object)
{
  EmberCanvasPrivate *priv = ember_canvas_get_instance_private (EMBER_CANVAS (object));

  set_vadjustment (EMBER_CANVAS (object), NULL);
  g_clear_object (&priv->hadjustment);
  g_clear_pointer (&priv->content, gsk_render_node_unref);
  G_OBJECT_CLASS (ember_canvas_parent_class)->finalize (object);
}

static void
ember_canvas_class_init (EmberCanvasClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  object_class->get_property = ember_canvas_get_property;
  object_class->set_property = ember_canvas_set_property;
  object_class->finalize = ember_canvas_finalize;
  widget_class->size_allocate = ember_canvas_size_allocate;
  widget_class->snapshot = ember_canvas_snapshot;

  g_object_class_override_property (object_class, PROP_HADJUSTMENT, "hadjustment");
  g_object_class_override_property (object_class, PROP_VADJUSTMENT, "vadjustment");
  g_object_class_override_property (object_class, PROP_HSCROLL_POLICY, "hscroll-policy");
  g_object_class_override_property (object_class, PROP_VSCROLL_POLICY, "vscroll-policy");
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_IMG);
}

static void
ember_canvas_init (EmberCanvas *self)
{
  GtkWidget *widget = GTK_WIDGET (self);

  gtk_widget_add_css_class (widget, "view");
  gtk_widget_add_css_class (widget, "caption");
  gtk_widget_set_focusable (widget, TRUE);
  gtk_widget_set_has_tooltip (widget, TRUE);
  gtk_widget_set_overflow (widget, GTK_OVERFLOW_HIDDEN);
  ember_palette_watch (widget);
  g_signal_connect (self, "notify::scale-factor", G_CALLBACK (ember_canvas_redraw), NULL);
}
