/* A text view measures its lines while it draws, and so changes its adjustments after the layout.
 * GTK 4.8 then warns, and leaves out the scrollbars for that frame. These scrollbars have
 * adjustments of their own, which follow those of the view between frames. */
#include "ui/source/text-scroller.h"

#include "ui/app/widgets.h"

typedef struct {
  GtkWidget *bar;
  GtkAdjustment *real;
  guint follow_id;
  gboolean is_following;
} Mirror;

static Mirror *
get_mirror (GtkWidget *bar)
{
  return g_object_get_data (G_OBJECT (bar), "mirror");
}

static void
mirror_free (gpointer data)
{
  Mirror *mirror = data;

  g_clear_handle_id (&mirror->follow_id, g_source_remove);
  g_object_unref (mirror->real);
  g_free (mirror);
}

static gboolean
follow (gpointer data)
{
  Mirror *mirror = data;
  double upper = gtk_adjustment_get_upper (mirror->real);
  double page = gtk_adjustment_get_page_size (mirror->real);

  mirror->follow_id = 0;
  mirror->is_following = TRUE;
  gtk_adjustment_configure (gtk_scrollbar_get_adjustment (GTK_SCROLLBAR (mirror->bar)),
                            gtk_adjustment_get_value (mirror->real), 0, upper, page / 10, page,
                            page);
  mirror->is_following = FALSE;
  gtk_widget_set_visible (mirror->bar, upper > page + 1);
  return G_SOURCE_REMOVE;
}

static void
on_view_scrolled (GtkWidget *bar)
{
  Mirror *mirror = get_mirror (bar);

  if (mirror->follow_id == 0)
    mirror->follow_id = g_idle_add_full (G_PRIORITY_HIGH_IDLE, follow, mirror, NULL);
}

static void
on_bar_moved (GtkWidget *bar, GtkAdjustment *own)
{
  if (!get_mirror (bar)->is_following)
    gtk_adjustment_set_value (get_mirror (bar)->real, gtk_adjustment_get_value (own));
}

static void
on_hover (GtkWidget *bar, GParamSpec *property, GtkEventControllerMotion *motion)
{
  ember_widget_set_class (bar, "hovering", gtk_event_controller_motion_contains_pointer (motion));
}

static void
add_scrollbar (GtkWidget *overlay, GtkOrientation orientation, GtkAdjustment *real)
{
  GtkWidget *bar = gtk_scrollbar_new (orientation, NULL);
  GtkEventController *motion = gtk_event_controller_motion_new ();
  Mirror *mirror = g_new (Mirror, 1);

  *mirror = (Mirror){ bar, g_object_ref (real), 0, FALSE };
  g_object_set_data_full (G_OBJECT (bar), "mirror", mirror, mirror_free);
  g_object_set (bar, orientation == GTK_ORIENTATION_VERTICAL ? "halign" : "valign", GTK_ALIGN_END,
                "visible", FALSE, NULL);
  gtk_widget_add_css_class (bar, "overlay-indicator");
  gtk_widget_add_controller (bar, motion);
  gtk_overlay_add_overlay (GTK_OVERLAY (overlay), bar);

  g_signal_connect_swapped (motion, "notify::contains-pointer", G_CALLBACK (on_hover), bar);
  g_signal_connect_object (real, "changed", G_CALLBACK (on_view_scrolled), bar, G_CONNECT_SWAPPED);
  g_signal_connect_object (real, "value-changed", G_CALLBACK (on_view_scrolled), bar,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (gtk_scrollbar_get_adjustment (GTK_SCROLLBAR (bar)), "value-changed",
                           G_CALLBACK (on_bar_moved), bar, G_CONNECT_SWAPPED);
}

GtkWidget *
ember_text_scroller_new (GtkTextView *view)
{
  GtkScrolledWindow *scroller =
      g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", view, "hscrollbar-policy",
                    GTK_POLICY_EXTERNAL, "vscrollbar-policy", GTK_POLICY_EXTERNAL, NULL);
  GtkWidget *overlay =
      g_object_new (GTK_TYPE_OVERLAY, "child", scroller, "overflow", GTK_OVERFLOW_HIDDEN, NULL);

  gtk_widget_add_css_class (overlay, "text-scroller");
  add_scrollbar (overlay, GTK_ORIENTATION_VERTICAL, gtk_scrolled_window_get_vadjustment (scroller));
  add_scrollbar (overlay, GTK_ORIENTATION_HORIZONTAL,
                 gtk_scrolled_window_get_hadjustment (scroller));
  return overlay;
}
