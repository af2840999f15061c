#include "store/reader.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <stdlib.h>
#include <string.h>

#include "store/bulk.h"
#include "store/rows.h"
#include "store/store.h"

#define APPLICATION_ID_OFFSET 68

gboolean
ember_store_recognise (const guint8 *head, gsize size)
{
  static const char magic[] = "SQLite format 3";
  const guint32 id = GUINT32_TO_BE (EMBER_APPLICATION_ID);

  return size >= EMBER_STORE_HEAD_SIZE && memcmp (head, magic, sizeof magic) == 0 &&
         memcmp (head + APPLICATION_ID_OFFSET, &id, sizeof id) == 0;
}

static gboolean
check_version (sqlite3 *db, GError **error)
{
  g_autoptr (sqlite3_stmt) select = ember_database_prepare (db, "PRAGMA user_version", error);
  if (select == NULL)
    return FALSE;
  if (sqlite3_step (select) != SQLITE_ROW)
    return ember_database_fail (db, error);

  int version = sqlite3_column_int (select, 0);
  if (version > EMBER_STORE_VERSION) {
    g_set_error (
        error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
        _ ("It was written by a newer Emberline, in format %d; this one reads up to format %d"),
        version, EMBER_STORE_VERSION);
    return FALSE;
  }
  return TRUE;
}

static gboolean
load_names (EmberChunks *chunks, EmberProfile *profile, GError **error)
{
  if (!ember_bulk_load_names (chunks, "", &profile->names, error))
    return FALSE;
  return profile->names == NULL ||
         (profile->names->n_frames == profile->n_frames &&
          profile->names->n_modules == profile->n_modules) ||
         ember_database_damaged ("chains", error);
}

EmberProfile *
ember_store_load (sqlite3 *db, GCancellable *cancellable, GError **error)
{
  g_autoptr (EmberProfile) profile = ember_profile_new ();
  g_autoptr (EmberChunks) chunks = ember_chunks_new (db, 0, cancellable);

  /* One transaction, because a recorder may be adding to the file. */
  gboolean loaded =
      ember_database_run (db, "BEGIN", error) && check_version (db, error) &&
      ember_rows_load (db, profile, error) && ember_bulk_load (chunks, profile, error) &&
      load_names (chunks, profile, error) && ember_bulk_load_embedded (chunks, profile, error);
  if (!loaded)
    return NULL;

  ember_profile_set_property (profile, EMBER_PROPERTY_FORMAT, "ember");
  ember_profile_freeze (profile);
  return g_steal_pointer (&profile);
}

static gboolean
copy_file (const char *from, const char *to, GError **error)
{
  g_autoptr (GFile) source = g_file_new_for_path (from);
  g_autoptr (GFile) target = g_file_new_for_path (to);

  return g_file_copy (source, target, G_FILE_COPY_TARGET_DEFAULT_PERMS, NULL, NULL, NULL, error);
}

/* A recorder that was killed in the middle of a commit leaves a journal. Rolling that back writes
 * to the capture, so it is done on a copy. */
static EmberProfile *
read_rolled_back (const char *path, const char *journal, GCancellable *cancellable, GError **error)
{
  g_autofree char *folder = g_dir_make_tmp ("emberline-XXXXXX", error);
  if (folder == NULL)
    return NULL;

  g_autofree char *copy = g_build_filename (folder, "capture", NULL);
  g_autofree char *journal_copy = g_strconcat (copy, "-journal", NULL);
  EmberProfile *profile = NULL;
  if (copy_file (path, copy, error) && copy_file (journal, journal_copy, error)) {
    g_autoptr (sqlite3) db = ember_database_open (copy, SQLITE_OPEN_READWRITE, error);
    if (db != NULL)
      profile = ember_store_load (db, cancellable, error);
  }
  g_unlink (journal_copy);
  g_unlink (copy);
  g_rmdir (folder);
  return profile;
}

EmberProfile *
ember_store_read (const char *path, GCancellable *cancellable, GError **error)
{
  g_autoptr (sqlite3) db = ember_database_open (path, SQLITE_OPEN_READONLY, error);
  if (db == NULL)
    return NULL;

  if (!ember_database_run (db, "PRAGMA schema_version", NULL) &&
      sqlite3_extended_errcode (db) == SQLITE_READONLY_ROLLBACK)
    return read_rolled_back (path, sqlite3_filename_journal (sqlite3_db_filename (db, "main")),
                             cancellable, error);
  return ember_store_load (db, cancellable, error);
}

EmberProfile *
ember_store_read_bytes (GBytes *bytes, GCancellable *cancellable, GError **error)
{
  g_autoptr (sqlite3) db = ember_database_open (NULL, SQLITE_OPEN_READWRITE, error);
  if (db == NULL)
    return NULL;

  gsize size;
  guint8 *data = (guint8 *) g_bytes_get_data (bytes, &size);
  if (sqlite3_deserialize (db, "main", data, (gint64) size, (gint64) size,
                           SQLITE_DESERIALIZE_READONLY) != SQLITE_OK) {
    ember_database_fail (db, error);
    return NULL;
  }
  return ember_store_load (db, cancellable, error);
}
