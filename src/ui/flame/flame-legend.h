/* What the flame graph's colours mean, for the origins that the capture has. */
#pragma once

#include <gtk/gtk.h>

#include "ui/model/view-state.h"

GtkWidget *ember_flame_legend_new (EmberViewState *state);
