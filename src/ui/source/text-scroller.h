/* Scrolling for a text view that is highlighted as it is drawn. */
#pragma once

#include <gtk/gtk.h>

/* An overlay around @view, with its scrollbars. */
GtkWidget *ember_text_scroller_new (GtkTextView *view);
