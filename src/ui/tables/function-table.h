/* Every function that has a cost, sortable, and filtered by the search. It scrolls itself.
 * Where the state is of a comparison, which must have its first answer, it shows the changes. */
#pragma once

#include <adwaita.h>

#include "ui/model/view-state.h"

#define EMBER_TYPE_FUNCTION_TABLE (ember_function_table_get_type ())
G_DECLARE_FINAL_TYPE (EmberFunctionTable, ember_function_table, EMBER, FUNCTION_TABLE, AdwBin)

GtkWidget *ember_function_table_new (EmberViewState *state);
