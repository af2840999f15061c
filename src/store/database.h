/* SQLite with GError. Private to this module. */
#pragma once

#include <gio/gio.h>
#include <sqlite3.h>

#include "store/pages.h"

#define EMBER_APPLICATION_ID 0x456d6272 /* "Embr" */

G_DEFINE_AUTOPTR_CLEANUP_FUNC (sqlite3, sqlite3_close_v2)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (sqlite3_stmt, sqlite3_finalize)

/* Set up for a file that may come from a stranger. @pages must outlive it; NULL is a database in
 * memory. */
sqlite3 *ember_database_open (EmberPages *pages, GError **error);
gboolean ember_database_run (sqlite3 *db, const char *sql, GError **error);
sqlite3_stmt *ember_database_prepare (sqlite3 *db, const char *sql, GError **error);

/* Runs a statement that returns no rows, and makes it ready for the next values. */
gboolean ember_database_put (sqlite3_stmt *statement, GError **error);

/* These set @error and return FALSE: from the last failure, from an errno of the pages, or for
 * content that cannot be right. */
gboolean ember_database_fail (sqlite3 *db, GError **error);
gboolean ember_database_fail_in_pages (int code, GError **error);
gboolean ember_database_damaged (const char *table, GError **error);
