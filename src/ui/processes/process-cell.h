/* The cells of the process list. */
#pragma once

#include <gtk/gtk.h>

#include "analysis/processes.h"

GtkWidget *ember_process_cell_new (EmberProcessKey column);

/* @whole is what the cost is a share of. */
void ember_process_cell_show (GtkWidget *cell, const EmberCallTree *tree,
                              const EmberProcessRow *row, guint64 whole);
