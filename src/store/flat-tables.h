/* A profile as the flat tables that users' SQL sees. Their names and columns are a contract.
 * Private to this module.
 *
 * They are real tables rather than virtual ones: SQLite makes the index that a join needs only on
 * those, and would otherwise scan the samples once for every row of the other side. */
#pragma once

#include "profile/profile.h"
#include "store/database.h"

/* All of them, empty. */
gboolean ember_flat_tables_create (sqlite3 *db, GError **error);

/* Those that are among the NULL-terminated @names. */
gboolean ember_flat_tables_fill (sqlite3 *db, const char *const *names, const EmberProfile *profile,
                                 GError **error);

/* Their names, separated by commas. */
char *ember_flat_tables_list (void);
