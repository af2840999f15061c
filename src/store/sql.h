/* Read-only SQL over a profile. docs/sql.md has the tables. One thread uses a statement. */
#pragma once

#include <gio/gio.h>

#include "profile/profile.h"

typedef struct _EmberSql EmberSql;

/* Prepares one statement on the frozen, named @profile. Errors are whole sentences. */
EmberSql *ember_sql_new (const EmberProfile *profile, const char *text, GError **error);
void ember_sql_free (EmberSql *sql);

guint ember_sql_get_n_columns (const EmberSql *sql);
const char *ember_sql_get_heading (const EmberSql *sql, guint column);

/* Moves to the next row. FALSE after the last, or with @error. */
gboolean ember_sql_next (EmberSql *sql, GError **error);

/* Valid UTF-8, for g_free(); NULL for NULL, and hex for a blob. Numbers ignore the locale. */
char *ember_sql_dup_value (const EmberSql *sql, guint column, gboolean *is_number);
/* Quicker for an integer. FALSE for anything else. */
gboolean ember_sql_get_integer (const EmberSql *sql, guint column, gint64 *value);

/* Writes all the tables into the empty file @fd. Messages give the cause, but not the file. */
gboolean ember_sql_write_tables (const EmberProfile *profile, int fd, GCancellable *cancellable,
                                 GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberSql, ember_sql_free)
