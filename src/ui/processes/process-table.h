/* Every process with its command line, lifetime and cost. The selected rows are the query's filter
 * of processes. */
#pragma once

#include <adwaita.h>

#include "ui/model/view-state.h"

#define EMBER_TYPE_PROCESS_TABLE (ember_process_table_get_type ())
G_DECLARE_FINAL_TYPE (EmberProcessTable, ember_process_table, EMBER, PROCESS_TABLE, AdwBin)

GtkWidget *ember_process_table_new (EmberViewState *state);
