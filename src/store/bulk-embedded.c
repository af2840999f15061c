/* The embedded source and machine code in chunks. Each table of bytes holds those of all files, or
 * all code, one after another. */
#include <string.h>

#include "store/bulk.h"
#include "store/revision.h"

#define NAMES_PREFIX "code_"

typedef struct {
  guint32 path_size;
  guint32 size;
  guint32 flags;
} SourceRow;

enum {
  EMBEDDING, /* one row, if anything is embedded */
  SOURCES,
  SOURCE_BYTES, /* for each: its digest, its path and its text */
  CODE,
  CODE_BYTES,
  NOTES,
  N_TABLES
};

static const struct {
  const char *name;
  guint row_size;
} tables[N_TABLES] = {
  [EMBEDDING] = { "embedding", 1 },       [SOURCES] = { "sources", sizeof (SourceRow) },
  [SOURCE_BYTES] = { "source_bytes", 1 }, [CODE] = { "code", sizeof (EmberCode) },
  [CODE_BYTES] = { "code_bytes", 1 },     [NOTES] = { "code_notes", sizeof (EmberCodeNote) },
};

typedef struct {
  GArray *rows[N_TABLES];
} Flat;

static Flat
flat_new (void)
{
  Flat flat;

  for (guint i = 0; i < N_TABLES; i++)
    flat.rows[i] = g_array_sized_new (FALSE, TRUE, tables[i].row_size, 1);
  return flat;
}

static void
flat_clear (Flat *flat)
{
  for (guint i = 0; i < N_TABLES; i++)
    g_array_unref (flat->rows[i]);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Flat, flat_clear)

typedef struct {
  gsize n;
  EmberColumn at[6];
} Columns;

static Columns
get_columns (const Flat *flat, guint table)
{
  gpointer rows = flat->rows[table]->data;
  guint8 *bytes = rows;
  SourceRow *sources = rows;
  EmberCode *code = rows;
  EmberCodeNote *notes = rows;

  switch (table) {
  case EMBEDDING:
    return (Columns){ 1, { EMBER_ARRAY_COLUMN ("no_source", bytes, FALSE) } };
  case SOURCES:
    return (Columns){ 3,
                      { EMBER_FIELD_COLUMN (sources, path_size, FALSE),
                        EMBER_FIELD_COLUMN (sources, size, FALSE),
                        EMBER_FIELD_COLUMN (sources, flags, FALSE) } };
  case CODE:
    return (Columns){
      6,
      { EMBER_FIELD_COLUMN (code, module, FALSE), EMBER_FIELD_COLUMN (code, machine, FALSE),
        EMBER_FIELD_COLUMN (code, offset, FALSE), EMBER_FIELD_COLUMN (code, address, FALSE),
        EMBER_FIELD_COLUMN (code, size, FALSE), EMBER_FIELD_COLUMN (code, n_notes, FALSE) }
    };
  case NOTES:
    return (Columns){
      4,
      { EMBER_FIELD_COLUMN (notes, at, TRUE), EMBER_FIELD_COLUMN (notes, chain, TRUE),
        EMBER_FIELD_COLUMN (notes, target, FALSE), EMBER_FIELD_COLUMN (notes, into, FALSE) }
    };
  default:
    return (Columns){ 1, { EMBER_ARRAY_COLUMN ("byte", bytes, FALSE) } };
  }
}

gboolean
ember_bulk_save_embedded (EmberChunks *chunks, const EmberEmbedded *embedded, GError **error)
{
  g_auto (Flat) flat = flat_new ();
  guint8 no_source = embedded->source_withheld != FALSE;

  g_array_append_val (flat.rows[EMBEDDING], no_source);
  for (guint32 i = 0; i < embedded->n_sources; i++) {
    const EmberSource *source = embedded->sources[i];
    SourceRow row = { (guint32) strlen (source->path), source->size, source->flags };

    g_array_append_val (flat.rows[SOURCES], row);
    g_array_append_vals (flat.rows[SOURCE_BYTES], source->digest, EMBER_DIGEST_SIZE);
    g_array_append_vals (flat.rows[SOURCE_BYTES], source->path, row.path_size);
    g_array_append_vals (flat.rows[SOURCE_BYTES], source->text, source->size);
  }
  for (guint32 i = 0; i < embedded->n_code; i++) {
    const EmberCode *code = &embedded->code[i];

    g_array_append_vals (flat.rows[CODE], code, 1);
    g_array_append_vals (flat.rows[CODE_BYTES], code->bytes, code->size);
    g_array_append_vals (flat.rows[NOTES], code->notes, code->n_notes);
  }

  for (guint i = 0; i < N_TABLES; i++) {
    Columns columns = get_columns (&flat, i);
    if (!ember_chunks_append (chunks, tables[i].name, columns.at, columns.n, 0, flat.rows[i]->len,
                              error))
      return FALSE;
  }
  return embedded->n_code == 0 ||
         ember_bulk_save_names (chunks, NAMES_PREFIX, embedded->names, error);
}

static gboolean
unflatten_sources (const Flat *flat, EmberEmbedded *embedded)
{
  const GArray *bytes = flat->rows[SOURCE_BYTES];
  guint64 at = 0;

  for (guint i = 0; i < flat->rows[SOURCES]->len; i++) {
    const SourceRow *row = &g_array_index (flat->rows[SOURCES], SourceRow, i);
    guint64 size = (guint64) row->path_size + row->size;

    if (EMBER_DIGEST_SIZE + size > bytes->len - at)
      return FALSE;

    const char *digest = bytes->data + at, *text = digest + EMBER_DIGEST_SIZE;
    if (memchr (text, 0, size) != NULL)
      return FALSE;

    g_autofree char *path = g_strndup (text, row->path_size);
    g_autoptr (EmberSource) source =
        ember_source_new (path, text + row->path_size, row->size,
                          row->flags & EMBER_SOURCE_ALL_FLAGS, (const guint8 *) digest);
    ember_embedded_add_source (embedded, source);
    at += EMBER_DIGEST_SIZE + size;
  }
  return at == bytes->len;
}

static gboolean
has_sound_notes (const EmberCode *code, const EmberNames *names)
{
  for (guint32 i = 0; i < code->n_notes; i++) {
    const EmberCodeNote *note = &code->notes[i];

    if ((i == 0 ? note->at != 0 : note->at <= note[-1].at) || note->at >= code->size ||
        note->chain >= names->n_frames ||
        (note->target >= names->n_functions && note->target != EMBER_NONE))
      return FALSE;
  }
  return TRUE;
}

/* Returns the table that is unsound, or NULL. */
static const char *
unflatten_code (const Flat *flat, guint32 n_modules, EmberEmbedded *embedded)
{
  guint n_bytes = 0, n_notes = 0;

  for (guint i = 0; i < flat->rows[CODE]->len; i++) {
    EmberCode code = g_array_index (flat->rows[CODE], EmberCode, i);

    if (code.module >= n_modules || code.size > flat->rows[CODE_BYTES]->len - n_bytes ||
        code.n_notes == 0 || code.n_notes > flat->rows[NOTES]->len - n_notes ||
        MAX (code.offset, code.address) > G_MAXUINT64 - code.size)
      return tables[CODE].name;
    code.bytes = &g_array_index (flat->rows[CODE_BYTES], guint8, n_bytes);
    code.notes = &g_array_index (flat->rows[NOTES], EmberCodeNote, n_notes);
    if (!has_sound_notes (&code, embedded->names))
      return tables[NOTES].name;
    ember_embedded_add_code (embedded, &code, embedded->names);
    n_bytes += code.size;
    n_notes += code.n_notes;
  }
  return n_bytes == flat->rows[CODE_BYTES]->len && n_notes == flat->rows[NOTES]->len
             ? NULL
             : tables[CODE].name;
}

gboolean
ember_bulk_load_embedded (EmberChunks *chunks, EmberProfile *profile, GError **error)
{
  g_auto (Flat) flat = flat_new ();
  g_autoptr (EmberNames) names = NULL;
  guint64 n_all_rows = 0;

  for (guint i = 0; i < N_TABLES; i++) {
    guint32 n;
    /* Its rows are copied once more, and text gets an index of up to four bytes for each. */
    if (!ember_chunks_count (chunks, tables[i].name, (gsize) tables[i].row_size * 6, &n, error))
      return FALSE;
    g_array_set_size (flat.rows[i], n);

    Columns columns = get_columns (&flat, i);
    if (!ember_chunks_load (chunks, tables[i].name, columns.at, columns.n, n, error))
      return FALSE;
    n_all_rows += n;
  }
  if (n_all_rows == 0)
    return TRUE;
  if (flat.rows[EMBEDDING]->len != 1)
    return ember_database_damaged (tables[EMBEDDING].name, error);
  if (!ember_bulk_load_names (chunks, NAMES_PREFIX, ember_revision_is_later (profile), &names,
                              error))
    return FALSE;
  if (names != NULL && names->n_modules != profile->n_modules)
    return ember_database_damaged (NAMES_PREFIX "naming", error);

  EmberEmbedded *embedded = profile->embedded = ember_embedded_new (profile->n_modules);
  embedded->source_withheld = flat.rows[EMBEDDING]->data[0] != 0;
  if (names != NULL) {
    ember_names_unref (embedded->names);
    embedded->names = g_steal_pointer (&names);
  }

  const char *unsound = unflatten_sources (&flat, embedded)
                            ? unflatten_code (&flat, profile->n_modules, embedded)
                            : tables[SOURCES].name;
  return unsound == NULL || ember_database_damaged (unsound, error);
}
