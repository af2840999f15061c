/* Bulk columns as compressed chunks. Private to this module. */
#pragma once

#include "store/database.h"

/* Unsigned integers of 1, 2, 4 or 8 bytes: an array, or one field of an array of structs. */
typedef struct {
  char name[16];
  gpointer values;
  gsize stride;
  gsize width;
  gboolean delta; /* stored as the difference from the row before */
} EmberColumn;

#define EMBER_ARRAY_COLUMN(name, array, delta)             \
  {                                                        \
    name, (array), sizeof *(array), sizeof *(array), delta \
  }
#define EMBER_FIELD_COLUMN(rows, field, delta)                                                 \
  {                                                                                            \
#field, (rows) != NULL ? &(rows)->field : NULL, sizeof *(rows), sizeof(rows)->field, delta \
  }

typedef struct _EmberChunks EmberChunks;

/* @level is zstd's, for writing. */
EmberChunks *ember_chunks_new (sqlite3 *db, int level, GCancellable *cancellable);
void ember_chunks_free (EmberChunks *chunks);

gboolean ember_chunks_create (sqlite3 *db, GError **error);

/* Adds rows @from up to @to of @columns to the end of @table. */
gboolean ember_chunks_append (EmberChunks *chunks, const char *table, const EmberColumn *columns,
                              gsize n_columns, gsize from, gsize to, GError **error);

/* From now on, counting and loading pass over the chunks up to and including the one with @id. */
void ember_chunks_leave_out (EmberChunks *chunks, gint64 id);
/* The id of the chunk that was added last, or 0. */
gint64 ember_chunks_get_last_id (sqlite3 *db);

/* The rows of @table. Fails if they, at @row_size each, are more than can be loaded. */
gboolean ember_chunks_count (EmberChunks *chunks, const char *table, gsize row_size,
                             guint32 *n_rows, GError **error);

/* Fills @columns, each of which must have exactly @n_rows in the file. */
gboolean ember_chunks_load (EmberChunks *chunks, const char *table, const EmberColumn *columns,
                            gsize n_columns, guint32 n_rows, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberChunks, ember_chunks_free)
