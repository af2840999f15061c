/* The Transform menu, the chips, what the figures are a share of, and the search. */
#pragma once

#include <gtk/gtk.h>

#include "ui/model/view-state.h"

#define EMBER_TYPE_FILTER_BAR (ember_filter_bar_get_type ())
G_DECLARE_FINAL_TYPE (EmberFilterBar, ember_filter_bar, EMBER, FILTER_BAR, GtkBox)

GtkWidget *ember_filter_bar_new (EmberViewState *state);
void ember_filter_bar_focus_search (EmberFilterBar *self);

/* Returns whether there was a search to clear. */
gboolean ember_filter_bar_clear_search (EmberFilterBar *self);
