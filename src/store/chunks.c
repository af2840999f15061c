#include "store/chunks.h"

#include <glib/gi18n.h>
#include <string.h>
#include <zstd.h>

#include "profile/limits.h"

/* Of a chunk before compression. Small enough to be transposed within the cache. */
#define CHUNK_BYTES ((gsize) 256 * 1024)

struct _EmberChunks {
  sqlite3 *db;
  GCancellable *cancellable;
  ZSTD_CCtx *compressor;
  ZSTD_DCtx *decompressor;
  EmberBudget budget;
  gint64 left_out; /* the last id that is, or 0 */
  guint8 *planes;
  guint8 *packed;
};

EmberChunks *
ember_chunks_new (sqlite3 *db, int level, GCancellable *cancellable)
{
  EmberChunks *chunks = g_new0 (EmberChunks, 1);

  chunks->db = db;
  chunks->cancellable = cancellable;
  chunks->compressor = ZSTD_createCCtx ();
  chunks->decompressor = ZSTD_createDCtx ();
  chunks->planes = g_malloc (CHUNK_BYTES);
  chunks->packed = g_malloc (ZSTD_compressBound (CHUNK_BYTES));
  ZSTD_CCtx_setParameter (chunks->compressor, ZSTD_c_compressionLevel, level);
  ZSTD_CCtx_setParameter (chunks->compressor, ZSTD_c_checksumFlag, 1);
  return chunks;
}

void
ember_chunks_free (EmberChunks *chunks)
{
  ZSTD_freeCCtx (chunks->compressor);
  ZSTD_freeDCtx (chunks->decompressor);
  g_free (chunks->planes);
  g_free (chunks->packed);
  g_free (chunks);
}

gboolean
ember_chunks_create (sqlite3 *db, GError **error)
{
  return ember_database_run (db,
                             "CREATE TABLE chunks (id INTEGER PRIMARY KEY, tbl TEXT, col TEXT,"
                             " n_rows INTEGER, data BLOB);"
                             "CREATE INDEX chunks_by_column ON chunks (tbl, col)",
                             error);
}

/* Bytes are transposed, all the lowest first, because neighbours differ mostly in their low bytes.
 * A macro, so that each width gets a loop that the compiler can unroll. */
#define DEFINE_CODEC(bits)                                                                         \
  static void encode_##bits (const EmberColumn *column, gsize from, gsize n, guint8 *planes)       \
  {                                                                                                \
    const guint8 *values = (const guint8 *) column->values + from * column->stride;                \
    guint##bits before = 0;                                                                        \
    for (gsize row = 0; row < n; row++) {                                                          \
      guint##bits value;                                                                           \
      memcpy (&value, values + row * column->stride, sizeof value);                                \
      guint64 stored = (guint##bits) (value - before);                                             \
      before = column->delta ? value : 0;                                                          \
      for (gsize byte = 0; byte < sizeof value; byte++)                                            \
        planes[byte * n + row] = (guint8) (stored >> (8 * byte));                                  \
    }                                                                                              \
  }                                                                                                \
  static void decode_##bits (const EmberColumn *column, gsize from, gsize n, const guint8 *planes) \
  {                                                                                                \
    const gsize stride = column->stride;                                                           \
    const gboolean delta = column->delta;                                                          \
    guint8 *values = (guint8 *) column->values + from * stride;                                    \
    guint##bits value = 0;                                                                         \
    for (gsize row = 0; row < n; row++) {                                                          \
      guint64 stored = 0;                                                                          \
      _Pragma ("GCC unroll 8") for (gsize byte = 0; byte < sizeof value; byte++) stored |=         \
          (guint64) planes[byte * n + row] << (8 * byte);                                          \
      value = (guint##bits) (stored + (delta ? value : 0));                                        \
      memcpy (values + row * stride, &value, sizeof value);                                        \
    }                                                                                              \
  }

DEFINE_CODEC (8)
DEFINE_CODEC (16)
DEFINE_CODEC (32)
DEFINE_CODEC (64)

static const struct {
  void (*encode) (const EmberColumn *column, gsize from, gsize n, guint8 *planes);
  void (*decode) (const EmberColumn *column, gsize from, gsize n, const guint8 *planes);
} codecs[] = {
  [1] = { encode_8, decode_8 },
  [2] = { encode_16, decode_16 },
  [4] = { encode_32, decode_32 },
  [8] = { encode_64, decode_64 },
};

gboolean
ember_chunks_append (EmberChunks *chunks, const char *table, const EmberColumn *columns,
                     gsize n_columns, gsize from, gsize to, GError **error)
{
  if (from == to)
    return TRUE;

  g_autoptr (sqlite3_stmt) insert = ember_database_prepare (
      chunks->db, "INSERT INTO chunks (tbl, col, n_rows, data) VALUES (?, ?, ?, ?)", error);
  if (insert == NULL)
    return FALSE;

  for (const EmberColumn *column = columns; column < columns + n_columns; column++) {
    for (gsize row = from, n; row < to; row += n) {
      n = MIN (to - row, CHUNK_BYTES / column->width);
      codecs[column->width].encode (column, row, n, chunks->planes);

      gsize size =
          ZSTD_compress2 (chunks->compressor, chunks->packed, ZSTD_compressBound (CHUNK_BYTES),
                          chunks->planes, n * column->width);
      if (ZSTD_isError (size)) {
        g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_FAILED, ZSTD_getErrorName (size));
        return FALSE;
      }
      sqlite3_bind_text (insert, 1, table, -1, SQLITE_STATIC);
      sqlite3_bind_text (insert, 2, column->name, -1, SQLITE_STATIC);
      sqlite3_bind_int64 (insert, 3, (gint64) n);
      sqlite3_bind_blob64 (insert, 4, chunks->packed, size, SQLITE_STATIC);
      if (!ember_database_put (insert, error))
        return FALSE;
    }
  }
  return TRUE;
}

void
ember_chunks_leave_out (EmberChunks *chunks, gint64 id)
{
  chunks->left_out = id;
}

gint64
ember_chunks_get_last_id (sqlite3 *db)
{
  g_autoptr (sqlite3_stmt) select = ember_database_prepare (db, "SELECT max(id) FROM chunks", NULL);

  return select != NULL && sqlite3_step (select) == SQLITE_ROW ? sqlite3_column_int64 (select, 0)
                                                               : 0;
}

gboolean
ember_chunks_count (EmberChunks *chunks, const char *table, gsize row_size, guint32 *n_rows,
                    GError **error)
{
  g_autoptr (sqlite3_stmt) select = ember_database_prepare (
      chunks->db,
      "SELECT max(n), max(most) FROM (SELECT sum(n_rows) AS n, max(n_rows) AS most FROM chunks"
      " WHERE tbl = ? AND (?2 = 0 OR id > ?2) GROUP BY col)",
      error);
  if (select == NULL)
    return FALSE;

  sqlite3_bind_text (select, 1, table, -1, SQLITE_STATIC);
  sqlite3_bind_int64 (select, 2, chunks->left_out);
  if (sqlite3_step (select) != SQLITE_ROW)
    return ember_database_fail (chunks->db, error);

  gint64 n = sqlite3_column_int64 (select, 0);
  if (n < 0 || sqlite3_column_int64 (select, 1) > (gint64) CHUNK_BYTES)
    return ember_database_damaged (table, error);

  const char *cause = n > EMBER_MAX_BULK_ROWS
                          ? ember_limit_explain_rows (table, EMBER_MAX_BULK_ROWS)
                          : ember_budget_claim (&chunks->budget, (guint64) n * row_size);
  *n_rows = (guint32) n;
  return cause == NULL || ember_limit_fail (cause, error);
}

static gboolean
load_column (EmberChunks *chunks, sqlite3_stmt *select, const char *table,
             const EmberColumn *column, gsize n_rows, GError **error)
{
  gsize row = 0;
  int status;

  sqlite3_reset (select);
  sqlite3_bind_text (select, 1, table, -1, SQLITE_STATIC);
  sqlite3_bind_text (select, 2, column->name, -1, SQLITE_STATIC);
  sqlite3_bind_int64 (select, 3, chunks->left_out);
  while ((status = sqlite3_step (select)) == SQLITE_ROW) {
    gsize n = (gsize) sqlite3_column_int64 (select, 0);
    const void *packed = sqlite3_column_blob (select, 1);
    gsize size = ZSTD_decompressDCtx (chunks->decompressor, chunks->planes, CHUNK_BYTES, packed,
                                      (gsize) sqlite3_column_bytes (select, 1));

    if (n == 0 || n > n_rows - row || size != n * column->width ||
        (gsize) sqlite3_column_bytes (select, 1) > ZSTD_compressBound (size))
      return ember_database_damaged (table, error);
    if (g_cancellable_set_error_if_cancelled (chunks->cancellable, error))
      return FALSE;
    codecs[column->width].decode (column, row, n, chunks->planes);
    row += n;
  }
  if (status != SQLITE_DONE)
    return ember_database_fail (chunks->db, error);
  return row == n_rows || ember_database_damaged (table, error);
}

gboolean
ember_chunks_load (EmberChunks *chunks, const char *table, const EmberColumn *columns,
                   gsize n_columns, guint32 n_rows, GError **error)
{
  g_autoptr (sqlite3_stmt) select =
      ember_database_prepare (chunks->db,
                              "SELECT n_rows, data FROM chunks WHERE tbl = ? AND col = ? AND (?3 = "
                              "0 OR id > ?3) ORDER BY id",
                              error);
  if (select == NULL)
    return FALSE;

  for (gsize i = 0; i < n_columns; i++)
    if (!load_column (chunks, select, table, &columns[i], n_rows, error))
      return FALSE;
  return TRUE;
}
