#include <glib/gi18n.h>

#include "store/bulk.h"
#include "store/draft.h"
#include "store/reader.h"
#include "store/rows.h"
#include "store/store.h"

/* zstd levels: quick while the profiled program runs, smaller afterwards. */
#define RECORDING_LEVEL 1
#define FINISHED_LEVEL 7

#define LAST_COMMIT_PATIENCE_MS 2000

#define CAPTURE_DRAFT (EMBER_DRAFT_PRIVATE | EMBER_DRAFT_DATABASE)

struct _EmberStoreWriter {
  GMutex lock;
  EmberDraft draft;
  gboolean is_in_place;
  EmberPages *pages;
  sqlite3 *db;
  EmberRows *rows; /* NULL until the first commit */
  guint32 n_frames;
  guint32 n_stacks;
  gint64 written_ns;
  GArray *commits; /* EmberCommit */
};

static gboolean
save_findings (EmberChunks *chunks, const EmberProfile *profile, GError **error)
{
  return (profile->names == NULL || ember_bulk_save_names (chunks, "", profile->names, error)) &&
         (profile->embedded == NULL || ember_bulk_save_embedded (chunks, profile->embedded, error));
}

static gboolean
save_whole (sqlite3 *db, const EmberProfile *profile, int level, GError **error)
{
  g_autoptr (EmberChunks) chunks = ember_chunks_new (db, level, NULL);
  g_autofree char *begin = g_strdup_printf (
      "PRAGMA page_size = 1024; BEGIN; PRAGMA application_id = %d; PRAGMA user_version = %d",
      EMBER_APPLICATION_ID, EMBER_STORE_VERSION);

  return ember_database_run (db, begin, error) && ember_rows_create (db, error) &&
         ember_chunks_create (db, error) && ember_rows_save (db, profile, NULL, error) &&
         ember_bulk_save (chunks, profile, 0, 0, error) && save_findings (chunks, profile, error) &&
         ember_database_run (db, "COMMIT", error);
}

gboolean
ember_store_fill (const EmberProfile *profile, int fd, GError **error)
{
  g_autoptr (EmberPages) pages = ember_pages_new_to_fill (fd);
  g_autoptr (sqlite3) db = ember_database_open (pages, error);

  return db != NULL && save_whole (db, profile, FINISHED_LEVEL, error);
}

gboolean
ember_store_write (const EmberProfile *profile, const char *path, GError **error)
{
  g_auto (EmberDraft) draft = { 0 };

  return ember_draft_begin (&draft, path, CAPTURE_DRAFT | EMBER_DRAFT_OVERWRITE, error) &&
         ember_store_fill (profile, draft.fd, error) && ember_draft_put_in_place (&draft, error);
}

EmberStoreWriter *
ember_store_writer_new (const char *path, gboolean overwrite, GError **error)
{
  g_autoptr (EmberStoreWriter) writer = g_new0 (EmberStoreWriter, 1);
  /* Syncing would disturb the program, and a killed process loses nothing without it. */
  EmberDraftFlags flags =
      CAPTURE_DRAFT | EMBER_DRAFT_UNSYNCED | (overwrite ? EMBER_DRAFT_OVERWRITE : 0);

  g_mutex_init (&writer->lock);
  writer->commits = g_array_new (FALSE, FALSE, sizeof (EmberCommit));
  if (!ember_draft_begin (&writer->draft, path, flags, error))
    return NULL;
  writer->pages = ember_pages_new_to_grow (writer->draft.fd);
  writer->db = ember_database_open (writer->pages, error);
  return writer->db != NULL ? g_steal_pointer (&writer) : NULL;
}

void
ember_store_writer_free (EmberStoreWriter *writer)
{
  sqlite3_close_v2 (writer->db);
  g_clear_pointer (&writer->pages, ember_pages_free);
  g_clear_pointer (&writer->rows, ember_rows_free);
  ember_draft_clear (&writer->draft);
  g_array_unref (writer->commits);
  g_mutex_clear (&writer->lock);
  g_free (writer);
}

static gboolean
save_more (EmberStoreWriter *writer, const EmberProfile *profile, GError **error)
{
  g_autoptr (EmberChunks) chunks = ember_chunks_new (writer->db, RECORDING_LEVEL, NULL);

  return ember_database_run (writer->db, "BEGIN", error) &&
         ember_rows_save (writer->db, profile, writer->rows, error) &&
         ember_bulk_save (chunks, profile, writer->n_frames, writer->n_stacks, error) &&
         ember_database_run (writer->db, "COMMIT", error);
}

static const EmberCommit *
get_commit (const EmberStoreWriter *writer, guint n_later)
{
  return n_later < writer->commits->len
             ? &g_array_index (writer->commits, EmberCommit, writer->commits->len - 1 - n_later)
             : NULL;
}

static void
note_commit (EmberStoreWriter *writer, const EmberProfile *profile)
{
  const EmberCommit *before = get_commit (writer, 0);
  EmberCommit commit = { ember_chunks_get_last_id (writer->db), profile->duration_ns,
                         before != NULL ? before->n_rows : 0 };

  commit.n_rows += profile->slices.len + profile->points.len + profile->marks.len;
  for (EmberSeriesId id = 0; id < profile->n_series; id++)
    commit.n_rows += profile->series[id].len;
  g_array_append_val (writer->commits, commit);
}

/* Only as far as the pages in memory. */
static gboolean
take_news (EmberStoreWriter *writer, EmberProfile *profile, GError **error)
{
  if (writer->rows == NULL ? !save_whole (writer->db, profile, RECORDING_LEVEL, error)
                           : !save_more (writer, profile, error)) {
    ember_database_run (writer->db, "ROLLBACK", NULL);
    return FALSE;
  }
  writer->rows = ember_rows_copy (profile, writer->rows);
  writer->n_frames = profile->n_frames;
  writer->n_stacks = profile->n_stacks;
  note_commit (writer, profile);
  ember_profile_clear_rows (profile);
  return TRUE;
}

/* A clean step of the recorded build may delete the capture's folder, now as well as later. The
 * recording then goes on in a file without a name. */
static gboolean
put_in_place (EmberStoreWriter *writer, GError **error)
{
  g_autoptr (GError) failure = NULL;

  writer->is_in_place = writer->is_in_place ||
                        ember_draft_put_in_place (&writer->draft, &failure) ||
                        failure->code == G_IO_ERROR_NOT_FOUND;
  if (!writer->is_in_place)
    g_propagate_error (error, g_steal_pointer (&failure));
  return writer->is_in_place;
}

static gboolean
flush (EmberStoreWriter *writer, gint64 duration_ns, gboolean may_put_off, GError **error)
{
  int code = ember_pages_flush (writer->pages, may_put_off ? 0 : LAST_COMMIT_PATIENCE_MS);

  if (code != 0)
    return (may_put_off && code == EAGAIN) || ember_database_fail_in_pages (code, error);
  if (!put_in_place (writer, error))
    return FALSE;
  writer->written_ns = duration_ns;
  code = may_put_off ? ember_pages_reserve (writer->pages) : 0;
  return code == 0 || ember_database_fail_in_pages (code, error);
}

gboolean
ember_store_writer_commit (EmberStoreWriter *writer, EmberProfile *profile, gboolean may_put_off,
                           GError **error)
{
  if (!may_put_off)
    g_mutex_lock (&writer->lock);
  else if (!g_mutex_trylock (&writer->lock))
    return TRUE;

  gboolean committed = take_news (writer, profile, error);
  if (committed && !may_put_off && writer->is_in_place)
    flush (writer, profile->duration_ns, FALSE, NULL);
  else if (committed)
    committed = flush (writer, profile->duration_ns, may_put_off, error);
  g_mutex_unlock (&writer->lock);
  return committed;
}

gint64
ember_store_writer_get_written_ns (const EmberStoreWriter *writer)
{
  return writer->written_ns;
}

gboolean
ember_store_writer_conclude (EmberStoreWriter *writer, const EmberProfile *profile, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&writer->lock);
  g_autoptr (EmberChunks) chunks = ember_chunks_new (writer->db, FINISHED_LEVEL, NULL);
  g_autofree char *begin =
      g_strdup_printf ("BEGIN; UPDATE recording SET complete = %d", profile->complete != FALSE);

  return ember_database_run (writer->db, begin, error) && save_findings (chunks, profile, error) &&
         ember_database_run (writer->db, "COMMIT", error) &&
         flush (writer, profile->duration_ns, FALSE, error);
}

/* The last commit that has to be left out, or NULL. */
static const EmberCommit *
find_left_out (const EmberStoreWriter *writer, guint64 most_rows)
{
  guint64 n_rows = get_commit (writer, 0)->n_rows;
  guint n_kept = 1;

  if (n_rows <= most_rows)
    return NULL;
  while (n_kept + 1 < writer->commits->len &&
         n_rows - get_commit (writer, n_kept + 1)->n_rows <= most_rows)
    n_kept++;
  return get_commit (writer, n_kept);
}

EmberProfile *
ember_store_writer_read_back (EmberStoreWriter *writer, GError **error)
{
  return ember_store_writer_read_recent (writer, G_MAXUINT64, error);
}

EmberProfile *
ember_store_writer_read_recent (EmberStoreWriter *writer, guint64 most_rows, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&writer->lock);

  if (!writer->is_in_place) {
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NOT_INITIALIZED,
                         _ ("Nothing has been written yet"));
    return NULL;
  }

  EmberProfile *profile =
      ember_store_load (writer->db, find_left_out (writer, most_rows), NULL, error);
  ember_database_run (writer->db, "ROLLBACK", NULL);
  return profile;
}
