/* The views of a report that list marks. They have no metric, and so are no sheets. */
#pragma once

#include <stdio.h>

#include "analysis/marks.h"

typedef enum {
  EMBER_MARKS_AS_TEXT,
  EMBER_MARKS_AS_JSON,
  EMBER_MARKS_AS_CSV,
} EmberMarksOutput;

/* A @limit of 0 lists all. */
void ember_print_marks (const EmberProfile *profile, const EmberQuery *query,
                        EmberMarkListing listing, EmberMarksOutput output, guint64 limit,
                        FILE *out);
