/* A profile's small tables as ordinary rows. Private to this module. */
#pragma once

#include "profile/profile.h"
#include "store/database.h"

/* A copy of the rows that a file holds, to tell which have changed since. It leaves out the
 * processes and threads that are long gone. */
typedef struct _EmberRows EmberRows;

/* Frees @before, which is the last copy of @profile, or NULL. */
EmberRows *ember_rows_copy (const EmberProfile *profile, EmberRows *before);
void ember_rows_free (EmberRows *rows);

gboolean ember_rows_create (sqlite3 *db, GError **error);

/* Writes the rows that differ from @written, which is NULL for an empty file. */
gboolean ember_rows_save (sqlite3 *db, const EmberProfile *profile, const EmberRows *written,
                          GError **error);

/* Checks each value, and each index into another small table. */
gboolean ember_rows_load (sqlite3 *db, EmberProfile *profile, GError **error);
