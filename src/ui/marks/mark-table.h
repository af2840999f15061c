/* One listing of the marks that pass the query. The signal "chosen" has the profile and the row of
 * its marks that was clicked, and "listed" says that the rows have changed. */
#pragma once

#include <adwaita.h>

#include "analysis/marks.h"
#include "ui/model/view-state.h"

#define EMBER_TYPE_MARK_TABLE (ember_mark_table_get_type ())
G_DECLARE_FINAL_TYPE (EmberMarkTable, ember_mark_table, EMBER, MARK_TABLE, AdwBin)

EmberMarkTable *ember_mark_table_new (EmberViewState *state, EmberMarkListing listing);
/* As in an EmberMarkRequest. */
void ember_mark_table_narrow (EmberMarkTable *self, EmberMarkKindId kind, const char *search);
/* How many marks its rows stand for; -1 until it has listed what it was narrowed to. */
gint64 ember_mark_table_count (EmberMarkTable *self);
