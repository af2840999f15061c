#include "ui/compare/change-legend.h"

#include <glib/gi18n.h>

#include "ui/app/widgets.h"
#include "ui/flame/flame-paint.h"
#include "ui/model/palette.h"

#define EMBER_TYPE_SAMPLE_FRAME (ember_sample_frame_get_type ())
G_DECLARE_FINAL_TYPE (EmberSampleFrame, ember_sample_frame, EMBER, SAMPLE_FRAME, GtkWidget)

struct _EmberSampleFrame {
  GtkWidget parent_instance;

  EmberChange change;
};

G_DEFINE_FINAL_TYPE (EmberSampleFrame, ember_sample_frame, GTK_TYPE_WIDGET)

static void
ember_sample_frame_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  EmberChange change = EMBER_SAMPLE_FRAME (widget)->change;
  EmberRect rect = { 0, 0, gtk_widget_get_width (widget), gtk_widget_get_height (widget) };

  ember_flame_paint_change (snapshot, rect, change, MAX (change.before, change.after), 0);
}

static void
ember_sample_frame_class_init (EmberSampleFrameClass *klass)
{
  GTK_WIDGET_CLASS (klass)->snapshot = ember_sample_frame_snapshot;
  gtk_widget_class_set_accessible_role (GTK_WIDGET_CLASS (klass), GTK_ACCESSIBLE_ROLE_PRESENTATION);
}

static void
ember_sample_frame_init (EmberSampleFrame *self)
{
  gtk_widget_set_size_request (GTK_WIDGET (self), 28, 13);
  gtk_widget_set_valign (GTK_WIDGET (self), GTK_ALIGN_CENTER);
  gtk_widget_set_margin_start (GTK_WIDGET (self), 10);
  ember_palette_watch (GTK_WIDGET (self));
}

GtkWidget *
ember_change_legend_new (void)
{
  const struct {
    EmberChange change;
    const char *meaning;
  } entries[] = {
    { { 3, 1, TRUE }, _ ("− Less") },
    { { 1, 3, TRUE }, _ ("+ More") },
    { { 1, 1, FALSE }, _ ("~ Within sampling noise") },
  };
  GtkBox *legend = GTK_BOX (gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 6));
  GtkWidget *widths = ember_label_new (
      _ ("Frames have room for both sides. The strong part of each is its change."),
      PANGO_ELLIPSIZE_END, "detail");

  gtk_widget_set_hexpand (widths, TRUE);
  gtk_box_append (legend, widths);
  for (guint i = 0; i < G_N_ELEMENTS (entries); i++) {
    EmberSampleFrame *frame = g_object_new (EMBER_TYPE_SAMPLE_FRAME, NULL);

    frame->change = entries[i].change;
    gtk_box_append (legend, GTK_WIDGET (frame));
    gtk_box_append (legend, ember_label_new (entries[i].meaning, PANGO_ELLIPSIZE_NONE, "detail"));
  }
  return GTK_WIDGET (legend);
}
