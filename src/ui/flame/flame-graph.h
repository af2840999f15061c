/* The flame graph of a capture. It scrolls itself. */
#pragma once

#include <adwaita.h>

#include "ui/model/view-state.h"

#define EMBER_TYPE_FLAME_GRAPH (ember_flame_graph_get_type ())
G_DECLARE_FINAL_TYPE (EmberFlameGraph, ember_flame_graph, EMBER, FLAME_GRAPH, AdwBin)

GtkWidget *ember_flame_graph_new (EmberViewState *state);
