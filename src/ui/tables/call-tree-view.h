/* The call tree of a capture as a table, top-down or inverted. It scrolls itself. */
#pragma once

#include <adwaita.h>

#include "ui/model/view-state.h"

#define EMBER_TYPE_CALL_TREE_VIEW (ember_call_tree_view_get_type ())
G_DECLARE_FINAL_TYPE (EmberCallTreeView, ember_call_tree_view, EMBER, CALL_TREE_VIEW, AdwBin)

GtkWidget *ember_call_tree_view_new (EmberViewState *state);
