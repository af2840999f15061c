/* A list that has only a length. Cells look their contents up by position, so new figures change
 * no item, and the view keeps its widgets, its focus and its place. */
#pragma once

#include <gio/gio.h>

#define EMBER_TYPE_ROW_MODEL (ember_row_model_get_type ())
G_DECLARE_FINAL_TYPE (EmberRowModel, ember_row_model, EMBER, ROW_MODEL, GObject)

EmberRowModel *ember_row_model_new (void);
void ember_row_model_set_length (EmberRowModel *self, guint length);
