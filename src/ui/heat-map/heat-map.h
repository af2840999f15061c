/* The heat map of a capture, over the flame graph of the patch that is selected in it. */
#pragma once

#include <adwaita.h>

#include "ui/model/view-state.h"

#define EMBER_TYPE_HEAT_MAP (ember_heat_map_get_type ())
G_DECLARE_FINAL_TYPE (EmberHeatMap, ember_heat_map, EMBER, HEAT_MAP, AdwBin)

/* For a profile without times, a notice that says so. */
GtkWidget *ember_heat_map_new (EmberViewState *state);
