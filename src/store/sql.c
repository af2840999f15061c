#include "store/sql.h"

#include <glib/gi18n.h>

#include "store/flat-tables.h"

struct _EmberSql {
  sqlite3 *db;
  sqlite3_stmt *statement;
};

static gboolean
fail (const char *message, GError **error)
{
  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT, message);
  return FALSE;
}

static gboolean
fail_with_sqlite (sqlite3 *db, GError **error)
{
  g_autofree char *cause = g_utf8_make_valid (sqlite3_errmsg (db), -1);
  g_autofree char *list = ember_flat_tables_list ();

  if (g_str_has_prefix (cause, "no such table"))
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                 _ ("The SQL failed: %s. The tables are: %s."), cause, list);
  else
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT, _ ("The SQL failed: %s."), cause);
  return FALSE;
}

/* Refuses the effects that sqlite3_stmt_readonly() overlooks. A pragma has its own while it is
 * prepared. */
static int
authorise (gpointer refused, int action, const char *first, const char *second,
           const char *database, const char *view)
{
  if (action != SQLITE_ATTACH && action != SQLITE_DETACH &&
      (action != SQLITE_PRAGMA || g_ascii_strcasecmp (first, "table_info") == 0))
    return SQLITE_OK;
  *(gboolean *) refused = TRUE;
  return SQLITE_DENY;
}

/* There are no views, so a statement reads no table that it does not spell out. */
static gboolean
fill_mentioned_tables (sqlite3 *db, const char *text, const EmberProfile *profile, GError **error)
{
  g_autofree char *plain = g_strcanon (g_ascii_strdown (text, -1), G_CSET_a_2_z "_", ' ');
  g_auto (GStrv) words = g_strsplit (plain, " ", -1);

  return ember_database_run (db, "BEGIN", error) &&
         ember_flat_tables_fill (db, (const char *const *) words, profile, error);
}

static gboolean
prepare (EmberSql *sql, const char *text, GError **error)
{
  gboolean refused = FALSE;
  g_autoptr (sqlite3_stmt) second = NULL;
  const char *rest = "";

  sqlite3_set_authorizer (sql->db, authorise, &refused);
  gboolean prepared = sqlite3_prepare_v2 (sql->db, text, -1, &sql->statement, &rest) == SQLITE_OK;
  gboolean alone = prepared && sqlite3_prepare_v2 (sql->db, rest, -1, &second, NULL) == SQLITE_OK &&
                   second == NULL;
  sqlite3_set_authorizer (sql->db, NULL, NULL);

  if (prepared && !alone)
    return fail (_ ("Give one SQL statement at a time."), error);
  if (!prepared && !refused)
    return fail_with_sqlite (sql->db, error);
  if (prepared && sql->statement == NULL)
    return fail (_ ("The SQL is empty."), error);
  if (!prepared || !sqlite3_stmt_readonly (sql->statement) ||
      sqlite3_column_count (sql->statement) == 0)
    return fail (_ ("A capture can only be read: give a SELECT."), error);
  return TRUE;
}

EmberSql *
ember_sql_new (const EmberProfile *profile, const char *text, GError **error)
{
  g_autoptr (EmberSql) sql = g_new0 (EmberSql, 1);

  sql->db = ember_database_open (NULL, error);
  if (sql->db == NULL || !ember_flat_tables_create (sql->db, error) ||
      !prepare (sql, text, error) || !fill_mentioned_tables (sql->db, text, profile, error))
    return NULL;
  return g_steal_pointer (&sql);
}

void
ember_sql_free (EmberSql *sql)
{
  sqlite3_finalize (sql->statement);
  sqlite3_close_v2 (sql->db);
  g_free (sql);
}

guint
ember_sql_get_n_columns (const EmberSql *sql)
{
  return (guint) sqlite3_column_count (sql->statement);
}

const char *
ember_sql_get_heading (const EmberSql *sql, guint column)
{
  return sqlite3_column_name (sql->statement, (int) column);
}

gboolean
ember_sql_next (EmberSql *sql, GError **error)
{
  int status = sqlite3_step (sql->statement);

  return status == SQLITE_ROW || (status != SQLITE_DONE && fail_with_sqlite (sql->db, error));
}

gboolean
ember_sql_get_integer (const EmberSql *sql, guint column, gint64 *value)
{
  if (sqlite3_column_type (sql->statement, (int) column) != SQLITE_INTEGER)
    return FALSE;
  *value = sqlite3_column_int64 (sql->statement, (int) column);
  return TRUE;
}

char *
ember_sql_dup_value (const EmberSql *sql, guint column, gboolean *is_number)
{
  int type = sqlite3_column_type (sql->statement, (int) column);
  const guint8 *bytes = sqlite3_column_text (sql->statement, (int) column);
  int size = sqlite3_column_bytes (sql->statement, (int) column);

  *is_number = type == SQLITE_INTEGER || type == SQLITE_FLOAT;
  if (bytes == NULL)
    return NULL;
  if (type != SQLITE_BLOB)
    return g_utf8_make_valid ((const char *) bytes, size);

  GString *hex = g_string_new (NULL);
  for (int i = 0; i < size; i++)
    g_string_append_printf (hex, "%02x", bytes[i]);
  return g_string_free (hex, FALSE);
}

static int
is_cancelled (gpointer cancellable)
{
  return g_cancellable_is_cancelled (cancellable);
}

gboolean
ember_sql_write_tables (const EmberProfile *profile, int fd, GCancellable *cancellable,
                        GError **error)
{
  g_autoptr (EmberPages) pages = ember_pages_new_to_fill (fd);
  g_autoptr (sqlite3) db = ember_database_open (pages, error);
  g_autofree char *list = ember_flat_tables_list ();
  g_auto (GStrv) names = g_strsplit (list, ", ", -1);

  if (db == NULL)
    return FALSE;
  sqlite3_progress_handler (db, 10000, is_cancelled, cancellable);
  return ember_database_run (db, "BEGIN", error) && ember_flat_tables_create (db, error) &&
         ember_flat_tables_fill (db, (const char *const *) names, profile, error) &&
         ember_database_run (db, "COMMIT", error);
}
