/* Any bulk table, seen as columns of bytes. Private to this module. */
#pragma once

#include "profile/series.h"

/* The first column is the time. */
typedef struct {
  guint n;
  struct {
    gpointer *values;
    gsize width;
  } at[EMBER_MAX_SERIES_COLUMNS];
} EmberColumns;

#define EMBER_COLUMN(field)                \
  {                                        \
    (gpointer *) &(field), sizeof *(field) \
  }

/* Returns the new capacity. */
gsize ember_columns_reserve (EmberColumns columns, gsize capacity, gsize needed);

/* By @group, unless that is NULL, and then by time. Stable, and one pass if they are in order. */
void ember_columns_sort (EmberColumns columns, const guint32 *group, gsize len);

void ember_columns_clear (EmberColumns columns);
