/* A rollback journal rather than WAL: between commits the capture is then one whole file, which
 * can be copied or opened from a read-only folder even after its recorder was killed. */
#include <glib/gi18n.h>

#include "store/bulk.h"
#include "store/draft.h"
#include "store/reader.h"
#include "store/rows.h"
#include "store/store.h"

/* zstd levels: quick while the profiled program runs, smaller afterwards. */
#define RECORDING_LEVEL 1
#define FINISHED_LEVEL 7

#define CAPTURE_DRAFT (EMBER_DRAFT_PRIVATE | EMBER_DRAFT_DATABASE)

struct _EmberStoreWriter {
  GMutex lock;
  EmberDraft draft;
  sqlite3 *db; /* NULL until the first commit */
  EmberRows *rows;
  guint32 n_frames;
  guint32 n_stacks;
};

/* Fills the draft with all of @profile, and puts it in place. */
static gboolean
write_whole (EmberDraft *draft, const EmberProfile *profile, gboolean finished, GError **error)
{
  g_autoptr (sqlite3) db = ember_database_open (draft->path, SQLITE_OPEN_READWRITE, error);
  if (db == NULL)
    return FALSE;

  g_autoptr (EmberChunks) chunks =
      ember_chunks_new (db, finished ? FINISHED_LEVEL : RECORDING_LEVEL, NULL);
  g_autofree char *begin = g_strdup_printf (
      "PRAGMA page_size = 1024; PRAGMA journal_mode = MEMORY; PRAGMA synchronous = %s;"
      "BEGIN; PRAGMA application_id = %d; PRAGMA user_version = %d",
      finished ? "NORMAL" : "OFF", EMBER_APPLICATION_ID, EMBER_STORE_VERSION);

  return ember_database_run (db, begin, error) && ember_rows_create (db, error) &&
         ember_chunks_create (db, error) && ember_rows_save (db, profile, NULL, error) &&
         ember_bulk_save (chunks, profile, 0, 0, error) &&
         (profile->names == NULL || ember_bulk_save_names (chunks, "", profile->names, error)) &&
         (profile->embedded == NULL ||
          ember_bulk_save_embedded (chunks, profile->embedded, error)) &&
         ember_database_run (db, "COMMIT", error) && ember_draft_put_in_place (draft, error);
}

gboolean
ember_store_write (const EmberProfile *profile, const char *path, GError **error)
{
  g_auto (EmberDraft) draft = { 0 };

  return ember_draft_begin (&draft, path, CAPTURE_DRAFT | EMBER_DRAFT_OVERWRITE, error) &&
         write_whole (&draft, profile, TRUE, error);
}

EmberStoreWriter *
ember_store_writer_new (const char *path, gboolean overwrite, GError **error)
{
  g_autoptr (EmberStoreWriter) writer = g_new0 (EmberStoreWriter, 1);

  g_mutex_init (&writer->lock);
  return ember_draft_begin (&writer->draft, path,
                            CAPTURE_DRAFT | (overwrite ? EMBER_DRAFT_OVERWRITE : 0), error)
             ? g_steal_pointer (&writer)
             : NULL;
}

void
ember_store_writer_free (EmberStoreWriter *writer)
{
  sqlite3_close_v2 (writer->db);
  g_clear_pointer (&writer->rows, ember_rows_free);
  ember_draft_clear (&writer->draft);
  g_mutex_clear (&writer->lock);
  g_free (writer);
}

static gboolean
commit_first (EmberStoreWriter *writer, const EmberProfile *profile, GError **error)
{
  if (!write_whole (&writer->draft, profile, FALSE, error))
    return FALSE;

  /* No fsync: it would disturb the program, and a killed process loses nothing without it. */
  writer->db = ember_database_open (writer->draft.destination, SQLITE_OPEN_READWRITE, error);
  return writer->db != NULL && ember_database_run (writer->db, "PRAGMA synchronous = OFF", error);
}

static gboolean
commit_more (EmberStoreWriter *writer, const EmberProfile *profile, gboolean may_wait,
             GError **error)
{
  g_autoptr (EmberChunks) chunks = ember_chunks_new (writer->db, RECORDING_LEVEL, NULL);

  /* A clean step of the recorded build may delete the capture. SQLite goes on in a file that has
   * lost its name only if it needs no journal beside it. */
  int has_moved = 0;
  sqlite3_file_control (writer->db, "main", SQLITE_FCNTL_HAS_MOVED, &has_moved);
  if (has_moved)
    ember_database_run (writer->db, "PRAGMA journal_mode = MEMORY", NULL);

  sqlite3_busy_timeout (writer->db, may_wait ? EMBER_BUSY_TIMEOUT_MS : 0);
  if (ember_database_run (writer->db, "BEGIN EXCLUSIVE", error) &&
      ember_rows_save (writer->db, profile, writer->rows, error) &&
      ember_bulk_save (chunks, profile, writer->n_frames, writer->n_stacks, error) &&
      ember_database_run (writer->db, "COMMIT", error))
    return TRUE;

  ember_database_run (writer->db, "ROLLBACK", NULL);
  return FALSE;
}

gboolean
ember_store_writer_commit (EmberStoreWriter *writer, EmberProfile *profile, gboolean may_put_off,
                           GError **error)
{
  g_autoptr (GError) failure = NULL;

  if (!may_put_off)
    g_mutex_lock (&writer->lock);
  else if (!g_mutex_trylock (&writer->lock))
    return TRUE;

  if (writer->db == NULL ? commit_first (writer, profile, &failure)
                         : commit_more (writer, profile, !may_put_off, &failure)) {
    g_clear_pointer (&writer->rows, ember_rows_free);
    writer->rows = ember_rows_copy (profile);
    writer->n_frames = profile->n_frames;
    writer->n_stacks = profile->n_stacks;
    ember_profile_clear_rows (profile);
  }
  g_mutex_unlock (&writer->lock);

  if (failure == NULL || (may_put_off && failure->code == G_IO_ERROR_BUSY))
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&failure));
  return FALSE;
}

EmberProfile *
ember_store_writer_read_back (EmberStoreWriter *writer, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&writer->lock);

  if (writer->db == NULL) {
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NOT_INITIALIZED,
                         _ ("Nothing has been written yet"));
    return NULL;
  }

  EmberProfile *profile = ember_store_load (writer->db, NULL, error);
  ember_database_run (writer->db, "ROLLBACK", NULL);
  return profile;
}
