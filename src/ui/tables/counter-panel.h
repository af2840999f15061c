/* The inspector's counts and ratios: of the selected function, or else of all that passes the
 * filters. Hidden where a capture has none. */
#pragma once

#include <adwaita.h>

#include "ui/model/view-state.h"

#define EMBER_TYPE_COUNTER_PANEL (ember_counter_panel_get_type ())
G_DECLARE_FINAL_TYPE (EmberCounterPanel, ember_counter_panel, EMBER, COUNTER_PANEL, AdwBin)

GtkWidget *ember_counter_panel_new (EmberViewState *state);
