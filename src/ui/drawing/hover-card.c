#include "ui/drawing/hover-card.h"

#include "ui/drawing/describe.h"

#define DELAY_MS 400

struct _EmberHoverCard {
  GtkPopover parent_instance;

  guint timeout;
};

G_DEFINE_FINAL_TYPE (EmberHoverCard, ember_hover_card, GTK_TYPE_POPOVER)

static void
on_timeout (gpointer data)
{
  EmberHoverCard *self = data;

  self->timeout = 0;
  if (gtk_widget_get_mapped (gtk_widget_get_parent (GTK_WIDGET (self))))
    gtk_popover_popup (GTK_POPOVER (self));
}

void
ember_hover_card_show (EmberHoverCard *self, int x, int y, const char *heading, const char *note,
                       const char *body)
{
  ember_tooltip_label_set (gtk_popover_get_child (GTK_POPOVER (self)), heading, note, body);
  gtk_popover_set_pointing_to (GTK_POPOVER (self), &(GdkRectangle){ x, y - 1, 1, 1 });
  if (self->timeout == 0 && !gtk_widget_get_visible (GTK_WIDGET (self)))
    self->timeout = g_timeout_add_once (DELAY_MS, on_timeout, self);
}

void
ember_hover_card_hide (EmberHoverCard *self)
{
  g_clear_handle_id (&self->timeout, g_source_remove);
  gtk_widget_set_visible (GTK_WIDGET (self), FALSE);
}

static void
ember_hover_card_dispose (GObject *object)
{
  g_clear_handle_id (&EMBER_HOVER_CARD (object)->timeout, g_source_remove);
  G_OBJECT_CLASS (ember_hover_card_parent_class)->dispose (object);
}

static void
ember_hover_card_class_init (EmberHoverCardClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = ember_hover_card_dispose;
}

static void
ember_hover_card_init (EmberHoverCard *self)
{
  gtk_widget_add_css_class (GTK_WIDGET (self), "hover-card");
  gtk_popover_set_child (GTK_POPOVER (self), ember_tooltip_label_new ());
}

EmberHoverCard *
ember_hover_card_new (GtkWidget *parent)
{
  GtkWidget *self = g_object_new (EMBER_TYPE_HOVER_CARD, "autohide", FALSE, "has-arrow", FALSE,
                                  "can-target", FALSE, "can-focus", FALSE, NULL);

  gtk_widget_set_parent (self, parent);
  return EMBER_HOVER_CARD (self);
}
