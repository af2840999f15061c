/* Private to this module. */
#pragma once

#include "profile/profile.h"
#include "store/database.h"

/* Where a commit ended. */
typedef struct {
  gint64 last_chunk;
  gint64 time_ns;
  guint64 n_rows; /* of the tables that a commit empties, in all commits so far */
} EmberCommit;

/* With @left_out, only the rows that were committed later. Leaves a read transaction open. */
EmberProfile *ember_store_load (sqlite3 *db, const EmberCommit *left_out, GCancellable *cancellable,
                                GError **error);
