#include "store/reader.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <string.h>
#include <unistd.h>

#include "profile/limits.h"
#include "profile/recent.h"
#include "store/bulk.h"
#include "store/guard.h"
#include "store/revision.h"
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
        _ ("It was written by a newer Emberline, in format %d; this one reads up to format %d. "
           "Update Emberline to open it"),
        version, EMBER_STORE_VERSION);
    return FALSE;
  }
  return version >= 1 || ember_database_damaged ("user_version", error);
}

static gboolean
load_names (EmberChunks *chunks, EmberProfile *profile, GError **error)
{
  if (!ember_bulk_load_names (chunks, "", ember_revision_is_later (profile), &profile->names,
                              error))
    return FALSE;
  return profile->names == NULL ||
         (profile->names->n_frames == profile->n_frames &&
          profile->names->n_modules == profile->n_modules) ||
         ember_database_damaged ("chains", error);
}

EmberProfile *
ember_store_load (sqlite3 *db, const EmberCommit *left_out, GCancellable *cancellable,
                  GError **error)
{
  g_autoptr (EmberProfile) profile = ember_profile_new ();
  g_autoptr (EmberChunks) chunks = ember_chunks_new (db, 0, cancellable);

  gboolean loaded =
      ember_database_run (db, "BEGIN", error) && ember_rows_load (db, profile, error) &&
      ember_bulk_load (chunks, profile, left_out != NULL ? left_out->last_chunk : 0, error) &&
      load_names (chunks, profile, error) && ember_bulk_load_embedded (chunks, profile, error);
  if (!loaded)
    return NULL;

  if (left_out != NULL)
    ember_profile_raise (profile, EMBER_DIAGNOSTIC_RECENT_FROM, (guint64) left_out->time_ns);
  ember_profile_set_property (profile, EMBER_PROPERTY_FORMAT, "ember");
  ember_revision_finish (profile);
  ember_profile_freeze (profile);
  return g_steal_pointer (&profile);
}

static EmberProfile *
load_whole (sqlite3 *db, GCancellable *cancellable, GError **error)
{
  return ember_store_load (db, NULL, cancellable, error);
}

static EmberProfile *
load_summary (sqlite3 *db, GCancellable *cancellable, GError **error)
{
  g_autoptr (EmberProfile) profile = ember_profile_new ();

  return ember_rows_load (db, profile, error) ? g_steal_pointer (&profile) : NULL;
}

typedef EmberProfile *Load (sqlite3 *db, GCancellable *cancellable, GError **error);

static EmberProfile *
read_pages (EmberPages *pages, Load *load, GCancellable *cancellable, GError **error)
{
  EmberGuard guard;
  g_autoptr (sqlite3) db = ember_database_open (pages, error);

  /* The version first: a newer file may well have another sort of schema. */
  if (db == NULL || !check_version (db, error) || !ember_guard_database (&guard, db, error))
    return NULL;

  g_autoptr (EmberProfile) profile = load (db, cancellable, error);
  return profile != NULL && ember_profile_check_limits (profile, error) ? g_steal_pointer (&profile)
                                                                        : NULL;
}

static EmberProfile *
read_file (const char *path, Load *load, GCancellable *cancellable, GError **error)
{
  int fd = open (path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
  EmberPages *pages = fd >= 0 ? ember_pages_new_to_read (fd) : NULL;
  EmberProfile *profile = NULL;

  if (pages == NULL) {
    ember_database_fail_in_pages (errno, error);
  } else {
    profile = read_pages (pages, load, cancellable, error);
    ember_pages_free (pages);
  }
  if (fd >= 0)
    close (fd);
  return profile;
}

EmberProfile *
ember_store_read (const char *path, GCancellable *cancellable, GError **error)
{
  return read_file (path, load_whole, cancellable, error);
}

EmberProfile *
ember_store_read_summary (const char *path, GError **error)
{
  return read_file (path, load_summary, NULL, error);
}

EmberProfile *
ember_store_read_bytes (GBytes *bytes, GCancellable *cancellable, GError **error)
{
  g_autoptr (EmberPages) pages = ember_pages_new_from_bytes (bytes);

  return read_pages (pages, load_whole, cancellable, error);
}
