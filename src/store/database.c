#include "store/database.h"

#include <glib/gi18n.h>

#include "profile/limits.h"
#include "store/draft.h"
#include "store/vfs.h"

gboolean
ember_database_fail_in_pages (int code, GError **error)
{
  if (code != EAGAIN)
    return ember_fail_with_errno (code, error);
  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_BUSY, _ ("Another program has locked it"));
  return FALSE;
}

gboolean
ember_database_fail (sqlite3 *db, GError **error)
{
  int code = EIO;

  switch (sqlite3_errcode (db)) {
  case SQLITE_IOERR:
    sqlite3_file_control (db, "main", SQLITE_FCNTL_LAST_ERRNO, &code);
    return ember_fail_with_errno (code != 0 ? code : EIO, error);
  case SQLITE_TOOBIG:
    return ember_limit_fail (ember_limit_explain (EMBER_LIMIT_CELL), error);
  case SQLITE_INTERRUPT: /* by the guard */
  case SQLITE_CORRUPT:
  case SQLITE_NOTADB:
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                         _ ("The capture is damaged or cut short"));
    return FALSE;
  case SQLITE_ERROR:
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA, _ ("The capture is damaged (%s)"),
                 sqlite3_errmsg (db));
    return FALSE;
  default:
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_FAILED, sqlite3_errmsg (db));
    return FALSE;
  }
}

gboolean
ember_database_damaged (const char *table, GError **error)
{
  g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
               _ ("The capture is damaged: its table “%s” holds impossible values"), table);
  return FALSE;
}

sqlite3 *
ember_database_open (EmberPages *pages, GError **error)
{
  g_autoptr (sqlite3) db = NULL;
  int status = pages != NULL ? ember_vfs_open (pages, &db)
                             : sqlite3_open_v2 (":memory:", &db,
                                                SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL);

  if (status != SQLITE_OK) {
    ember_database_fail (db, error);
    return NULL;
  }
  sqlite3_db_config (db, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
  sqlite3_db_config (db, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
  sqlite3_db_config (db, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
  sqlite3_db_config (db, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
  sqlite3_db_config (db, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
  sqlite3_drop_modules (db, NULL);
  return g_steal_pointer (&db);
}

gboolean
ember_database_run (sqlite3 *db, const char *sql, GError **error)
{
  return sqlite3_exec (db, sql, NULL, NULL, NULL) == SQLITE_OK || ember_database_fail (db, error);
}

sqlite3_stmt *
ember_database_prepare (sqlite3 *db, const char *sql, GError **error)
{
  sqlite3_stmt *statement = NULL;

  if (sqlite3_prepare_v2 (db, sql, -1, &statement, NULL) != SQLITE_OK)
    ember_database_fail (db, error);
  return statement;
}

gboolean
ember_database_put (sqlite3_stmt *statement, GError **error)
{
  if (sqlite3_step (statement) != SQLITE_DONE)
    return ember_database_fail (sqlite3_db_handle (statement), error);
  sqlite3_reset (statement);
  return TRUE;
}
