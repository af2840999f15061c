/* What changed in each line of the selected function, in a state that is of a comparison. */
#pragma once

#include <gtk/gtk.h>

#include "ui/model/view-state.h"

#define EMBER_TYPE_LINE_TABLE (ember_line_table_get_type ())
G_DECLARE_FINAL_TYPE (EmberLineTable, ember_line_table, EMBER, LINE_TABLE, GtkBox)

GtkWidget *ember_line_table_new (EmberViewState *state);
