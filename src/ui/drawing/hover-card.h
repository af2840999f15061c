/* A tooltip that hangs where it is told to. GTK's own always hangs at the pointer, over whatever is
 * drawn just below. */
#pragma once

#include <gtk/gtk.h>

#define EMBER_TYPE_HOVER_CARD (ember_hover_card_get_type ())
G_DECLARE_FINAL_TYPE (EmberHoverCard, ember_hover_card, EMBER, HOVER_CARD, GtkPopover)

/* @parent must unparent it. */
EmberHoverCard *ember_hover_card_new (GtkWidget *parent);

/* After a moment, with its top at that place of the parent. The texts are as for a tooltip. */
void ember_hover_card_show (EmberHoverCard *self, int x, int y, const char *heading,
                            const char *note, const char *body);
void ember_hover_card_hide (EmberHoverCard *self);
