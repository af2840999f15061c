/* The capture reader. Mutations of a whole file would hardly get past SQLite and zstd, so an input
 * is the rows of the tables, with chunks as they are after decompression.
 *
 * Each row is a part: the number of its table, and then for each column but the id one of SQLite's
 * types and a part. The tables are numbered as they are made.
 *
 * An input may also be a whole file, for what lies below the rows: the trailer and the schema. */
#include <string.h>

#include "fuzz/fuzz.h"
#include "profile/limits.h"
#include "store/chunks.h"
#include "store/reader.h"
#include "store/rows.h"
#include "store/store.h"

#define MAX_CELL_SIZE 2048
#define FILE_PIECE_SIZE 532 /* a trailer of one block */

size_t LLVMFuzzerMutate (uint8_t *data, size_t size, size_t max_size);
size_t LLVMFuzzerCustomMutator (uint8_t *data, size_t size, size_t max_size, unsigned int seed);

typedef struct {
  sqlite3_stmt *insert;
  sqlite3_stmt *clear;
  gint64 n_rows;
} Table;

/* One database serves all inputs, since to make its tables takes longer than to read them. */
static sqlite3 *db;
static GArray *tables;

static void
make_tables (void)
{
  db = ember_database_open (NULL, NULL);
  tables = g_array_new (FALSE, FALSE, sizeof (Table));
  g_assert_true (
      ember_database_run (
          db, "PRAGMA page_size = 1024; PRAGMA user_version = " G_STRINGIFY (EMBER_STORE_VERSION),
          NULL) &&
      ember_rows_create (db, NULL) && ember_chunks_create (db, NULL));

  g_autoptr (sqlite3_stmt) names = ember_database_prepare (
      db, "SELECT name FROM sqlite_schema WHERE type = 'table' ORDER BY rowid", NULL);
  while (sqlite3_step (names) == SQLITE_ROW) {
    const guchar *name = sqlite3_column_text (names, 0);
    g_autofree char *all = g_strdup_printf ("SELECT * FROM %s", name);
    g_autofree char *clear = g_strdup_printf ("DELETE FROM %s", name);
    g_autoptr (sqlite3_stmt) select = ember_database_prepare (db, all, NULL);
    g_autoptr (GString) insert = g_string_new (NULL);

    g_string_printf (insert, "INSERT INTO %s VALUES (?", name);
    for (int i = 1; i < sqlite3_column_count (select); i++)
      g_string_append (insert, ", ?");
    g_string_append_c (insert, ')');

    Table table = { ember_database_prepare (db, insert->str, NULL),
                    ember_database_prepare (db, clear, NULL), 0 };
    g_array_append_val (tables, table);
  }
}

/* As a zstd frame of one block that is not compressed. */
static void
bind_chunk (sqlite3_stmt *insert, int place, FuzzInput bytes)
{
  const guint8 header[] = { 0x28,
                            0xb5,
                            0x2f,
                            0xfd,
                            0xa0,
                            bytes.size,
                            bytes.size >> 8,
                            0,
                            0,
                            bytes.size << 3 | 1,
                            bytes.size >> 5,
                            bytes.size >> 13 };
  guint8 *frame = g_malloc (sizeof header + bytes.size);

  memcpy (frame, header, sizeof header);
  memcpy (frame + sizeof header, bytes.data, bytes.size);
  sqlite3_bind_blob64 (insert, place, frame, sizeof header + bytes.size, g_free);
}

static void
insert_row (FuzzInput row)
{
  Table *table = &g_array_index (tables, Table, fuzz_take (&row, 1) % tables->len);

  sqlite3_bind_int64 (table->insert, 1, table->n_rows++);
  for (int place = 2; row.size > 0; place++) {
    guint64 type = fuzz_take (&row, 1);
    FuzzInput value = fuzz_take_part (&row);

    if (type == SQLITE_INTEGER)
      sqlite3_bind_int64 (table->insert, place, (gint64) fuzz_take (&value, 8));
    else if (type == SQLITE_TEXT)
      sqlite3_bind_text (table->insert, place, (const char *) value.data, (int) value.size, NULL);
    else if (type == SQLITE_BLOB)
      bind_chunk (table->insert, place, value);
  }
  g_assert_true (ember_database_put (table->insert, NULL));
  sqlite3_clear_bindings (table->insert);
}

static void
read_file (const guint8 *data, gsize size)
{
  g_autoptr (GBytes) bytes = g_bytes_new_static (data, size);
  g_autoptr (GError) error = NULL;
  g_autoptr (EmberProfile) profile = ember_store_read_bytes (bytes, NULL, &error);

  if (profile == NULL)
    fuzz_check_refusal (error);
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  if (db == NULL)
    make_tables ();
  if (ember_store_recognise (data, size)) {
    read_file (data, size);
    return 0;
  }

  ember_database_run (db, "BEGIN", NULL);
  for (guint i = 0; i < tables->len; i++) {
    g_array_index (tables, Table, i).n_rows = 0;
    ember_database_put (g_array_index (tables, Table, i).clear, NULL);
  }
  for (FuzzInput input = { data, size }; input.size > 0;)
    insert_row (fuzz_take_part (&input));
  ember_database_run (db, "COMMIT", NULL);

  g_autoptr (GError) error = NULL;
  g_autoptr (EmberProfile) profile = ember_store_load (db, NULL, NULL, &error);

  ember_database_run (db, "ROLLBACK", NULL);
  if (profile != NULL && ember_profile_check_limits (profile, &error))
    fuzz_use_profile (profile, (FuzzInput){ data, size });
  else
    fuzz_check_refusal (error);
  return 0;
}

static void
append_part (GByteArray *out, const guint8 *bytes, gsize size)
{
  g_byte_array_append (out, (const guint8[]){ size, size >> 8 }, 2);
  g_byte_array_append (out, bytes, (guint) size);
}

/* Small, or near a power of two. */
static guint64
pick_number (GRand *random)
{
  static const guint powers[] = { 0, 1, 2, 3, 8, 16, 20, 30, 31, 32, 40, 53, 60, 61, 62, 63 };
  guint64 near = g_rand_int_range (random, 0, 8) == 0
                     ? 0
                     : G_GUINT64_CONSTANT (1)
                           << powers[g_rand_int (random) % G_N_ELEMENTS (powers)];

  return near + (guint64) g_rand_int_range (random, -2, 2);
}

/* The bytes of a number lie @n_rows apart. Returns the new size. */
static gsize
mutate_value (guint8 type, guint8 *bytes, gsize size, guint64 n_rows, GRand *random)
{
  if (type == SQLITE_TEXT || size == 0 || g_rand_int_range (random, 0, 32) == 0)
    return LLVMFuzzerMutate (bytes, size, MIN (size + 32, MAX_CELL_SIZE));
  if (n_rows == 0 || n_rows >= size || g_rand_int_range (random, 0, 3) == 0) {
    LLVMFuzzerMutate (bytes, size, size);
    return size;
  }

  guint64 number = pick_number (random);
  for (gsize at = g_rand_int (random) % n_rows; at < size; at += n_rows, number >>= 8)
    bytes[at] = (guint8) number;
  return size;
}

static void
append_mutated (GByteArray *out, FuzzInput row, GRand *random)
{
  g_autoptr (GByteArray) changed = g_byte_array_new ();
  guint n_cells = 0;
  guint64 n_rows = 1;

  g_byte_array_append (changed, &(guint8){ fuzz_take (&row, 1) }, 1);
  for (FuzzInput rest = row; rest.size > 0; n_cells++) {
    fuzz_take (&rest, 1);
    fuzz_take_part (&rest);
  }

  guint chosen = g_rand_int (random) % MAX (n_cells, 1);
  /* Most of a capture is in the data of chunks, which is their last column. */
  if (g_rand_int_range (random, 0, 8) != 0 && row.size > 0 && row.data[0] == SQLITE_TEXT &&
      changed->data[0] == tables->len - 1)
    chosen = n_cells - 1;
  for (guint i = 0; i < n_cells; i++) {
    guint8 type = (guint8) fuzz_take (&row, 1), bytes[MAX_CELL_SIZE] = { 0 };
    FuzzInput value = fuzz_take_part (&row);
    gsize size = MIN (value.size, sizeof bytes);

    memcpy (bytes, value.data, size);
    if (i == chosen && g_rand_int_range (random, 0, type == SQLITE_NULL ? 2 : 32) == 0)
      type = (guint8) g_rand_int_range (random, SQLITE_INTEGER, SQLITE_NULL + 1);
    else if (i == chosen)
      size = mutate_value (type, bytes, size, type == SQLITE_BLOB ? n_rows : 1, random);
    n_rows = type == SQLITE_INTEGER ? fuzz_take (&value, 8) : 1;
    g_byte_array_append (changed, &type, 1);
    append_part (changed, bytes, size);
  }
  append_part (out, changed->data, changed->len);
}

/* The same row, or chunks of one table, which stay in step only if all are dropped or doubled. */
static gboolean
belong_together (FuzzInput a, FuzzInput b)
{
  if (a.data == b.data)
    return TRUE;
  if (fuzz_take (&a, 1) != tables->len - 1 || fuzz_take (&b, 1) != tables->len - 1 ||
      fuzz_take (&a, 1) != fuzz_take (&b, 1))
    return FALSE;
  a = fuzz_take_part (&a);
  b = fuzz_take_part (&b);
  return a.size == b.size && memcmp (a.data, b.data, a.size) == 0;
}

size_t
LLVMFuzzerCustomMutator (uint8_t *data, size_t size, size_t max_size, unsigned int seed)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (seed);
  g_autoptr (GArray) rows = g_array_new (FALSE, FALSE, sizeof (FuzzInput));
  g_autoptr (GByteArray) out = g_byte_array_new ();

  if (ember_store_recognise (data, size) && size > FILE_PIECE_SIZE) {
    gsize start = g_rand_int (random) % (size - FILE_PIECE_SIZE);

    LLVMFuzzerMutate (data + (g_rand_boolean (random) ? start : size - FILE_PIECE_SIZE),
                      FILE_PIECE_SIZE, FILE_PIECE_SIZE);
    return size;
  }
  for (FuzzInput input = { data, size }; input.size > 0;) {
    FuzzInput row = fuzz_take_part (&input);
    g_array_append_val (rows, row);
  }
  if (rows->len == 0)
    return LLVMFuzzerMutate (data, size, max_size);

  FuzzInput chosen = g_array_index (rows, FuzzInput, g_rand_int (random) % rows->len);
  int n_copies = g_rand_int_range (random, 0, 32); /* if it is at most 2 */
  for (guint i = 0; i < rows->len; i++) {
    FuzzInput row = g_array_index (rows, FuzzInput, i);

    if (n_copies > 2 && row.data == chosen.data) {
      append_mutated (out, row, random);
      continue;
    }
    for (int n = n_copies <= 2 && belong_together (row, chosen) ? n_copies : 1; n > 0; n--)
      append_part (out, row.data, row.size);
  }
  if (out->len == 0 || out->len > max_size)
    return size;
  memcpy (data, out->data, out->len);
  return out->len;
}
