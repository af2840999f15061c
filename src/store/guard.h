/* Keeps a stranger's file from making SQLite do more than its size accounts for. Private to this
 * module. */
#pragma once

#include "store/database.h"

typedef struct {
  guint64 steps_left;
} EmberGuard;

/* Sets SQLite's limits, and refuses a schema with anything that computes. @guard must last as long
 * as @db is used. */
gboolean ember_guard_database (EmberGuard *guard, sqlite3 *db, GError **error);

/* The size of the file, which SQLite has checked; 0 if it cannot be read. */
guint64 ember_database_get_size (sqlite3 *db);
