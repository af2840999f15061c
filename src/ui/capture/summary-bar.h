/* The opening summary of a capture, with a button that leads to what it speaks of. */
#pragma once

#include <gtk/gtk.h>

#include "ui/model/view-state.h"

#define EMBER_TYPE_SUMMARY_BAR (ember_summary_bar_get_type ())
G_DECLARE_FINAL_TYPE (EmberSummaryBar, ember_summary_bar, EMBER, SUMMARY_BAR, GtkBox)

/* Starts hidden. */
EmberSummaryBar *ember_summary_bar_new (EmberViewState *state);

/* Sums the state's profile up on a worker. The bar takes its room at once, so that nothing moves
 * later. */
void ember_summary_bar_show (EmberSummaryBar *self);
