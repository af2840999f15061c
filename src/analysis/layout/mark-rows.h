/* A profile's marks, sorted by group into rows in which none overlap. Building belongs on a worker.
 */
#pragma once

#include "profile/profile.h"

typedef enum {
  EMBER_MARK_ROW_SPANS,
  EMBER_MARK_ROW_MOMENTS,  /* and logs, and the starts of spans that are stacked too deep */
  EMBER_MARK_ROW_WARNINGS, /* logs from that level up, which chatter must not hide */
} EmberMarkRowSort;

typedef struct {
  const char *group;
  EmberMarkKindId first_kind; /* of the group, which it names from one profile to the next */
  EmberMarkRowSort sort;
  guint32 place;  /* among the group's rows; spans come first, the outermost on top */
  guint32 n_rows; /* of the group */
  guint32 n_in_group;
  GArray *marks; /* guint32 rows of the profile's marks, in order of time; never empty */
} EmberMarkRow;

/* EmberMarkRows. Groups with spans come first. */
GArray *ember_mark_rows_list (const EmberProfile *profile);

/* Where the mark at @place of @row ends; a tick takes a nanosecond. */
gint64 ember_mark_row_get_end (const EmberMarkRow *row, const EmberMarks *marks, guint place);
/* The place of the first mark that ends after @time_ns, or the row's length. */
guint ember_mark_row_find (const EmberMarkRow *row, const EmberMarks *marks, gint64 time_ns);

typedef struct {
  guint left; /* columns, cut to the view; at least one */
  guint right;
  guint32 mark; /* EMBER_NONE for a crowd of marks that are each narrower than a column */
} EmberMarkBox;

/* EmberMarkBoxes from the left, at a cost that follows the columns and not the marks. */
GArray *ember_mark_row_lay_out (const EmberMarkRow *row, const EmberMarks *marks, gint64 from_ns,
                                gint64 to_ns, guint n_columns);
