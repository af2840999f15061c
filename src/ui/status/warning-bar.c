#include "ui/status/warning-bar.h"

#include <glib/gi18n.h>

#include "ui/app/widgets.h"

#define MAX_WARNINGS 2

struct _EmberWarningBar {
  GtkBox parent_instance;

  GtkBox *lines;
  guint n_seen;
};

G_DEFINE_FINAL_TYPE (EmberWarningBar, ember_warning_bar, GTK_TYPE_BOX)

static void
dismiss (EmberWarningBar *self)
{
  gtk_widget_set_visible (GTK_WIDGET (self), FALSE);
}

static void
add_line (EmberWarningBar *self, const char *text)
{
  GtkLabel *label = GTK_LABEL (ember_paragraph_new (text, NULL));

  gtk_label_set_ellipsize (label, PANGO_ELLIPSIZE_END);
  gtk_label_set_lines (label, 3);
  gtk_box_append (self->lines, GTK_WIDGET (label));
}

void
ember_warning_bar_show (EmberWarningBar *self, const EmberProfile *profile)
{
  guint n_shown = profile->n_warnings > MAX_WARNINGS + 1 ? MAX_WARNINGS : profile->n_warnings;
  guint n_more = profile->n_warnings - n_shown;

  if (profile->n_warnings <= self->n_seen)
    return;
  self->n_seen = profile->n_warnings;

  ember_box_clear (self->lines);
  for (guint i = 0; i < n_shown; i++)
    add_line (self, profile->warnings[i]);
  if (n_more > 0) {
    g_autofree char *text =
        g_strdup_printf (ngettext ("Click the status line for %u more warning.",
                                   "Click the status line for %u more warnings.", n_more),
                         n_more);

    add_line (self, text);
  }
  gtk_widget_set_visible (GTK_WIDGET (self), TRUE);
}

static void
ember_warning_bar_class_init (EmberWarningBarClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  gtk_widget_class_set_template_from_resource (widget_class,
                                               EMBER_RESOURCE ("status/warning-bar.ui"));
  gtk_widget_class_bind_template_child (widget_class, EmberWarningBar, lines);
  gtk_widget_class_bind_template_callback (widget_class, dismiss);
}

static void
ember_warning_bar_init (EmberWarningBar *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
