/* The counts and ratios of a sheet's rows, as text. All of these do nothing where @counters is
 * NULL. */
#pragma once

#include "analysis/counters.h"
#include "cli/table.h"

/* In text each has one column, of self or of @total. */
void ember_counter_cells_add_alignments (const EmberCounters *counters, GString *alignments);
void ember_counter_cells_add_headings (const EmberCounters *counters, gboolean total,
                                       EmberTable *table);
void ember_counter_cells_add (const EmberCounters *counters, guint32 id, gboolean total,
                              EmberTable *table);

/* An empty line, and a table with the self and the total of each. */
void ember_counter_cells_print_text (const EmberCounters *counters, guint32 id, FILE *out);
