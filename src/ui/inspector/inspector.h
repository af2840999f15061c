/* The selected function: its cost, callers, callees, lines and threads. While there is none, the
 * hottest functions and threads. */
#pragma once

#include <adwaita.h>

#include "ui/model/view-state.h"

#define EMBER_TYPE_INSPECTOR (ember_inspector_get_type ())
G_DECLARE_FINAL_TYPE (EmberInspector, ember_inspector, EMBER, INSPECTOR, AdwBin)

GtkWidget *ember_inspector_new (EmberViewState *state);
