/* The names layer in chunks. Its strings stand in one table of bytes, each ending in a NUL: every
 * file's path, then every function's name and module name. */
#include <string.h>

#include "store/bulk.h"

/* The layer as plain arrays, as the file has it. */
typedef struct {
  guint8 *naming;
  guint32 n_modules;
  char *text;
  guint32 n_bytes;
  guint32 *path_lengths;
  guint32 n_files;
  EmberFunction *functions;
  guint32 n_functions;
  EmberLocation *locations;
  guint32 n_locations;
  guint32 *chain_lengths;
  guint32 n_frames;
} Flat;

static void
flat_clear (Flat *flat)
{
  g_free (flat->naming);
  g_free (flat->text);
  g_free (flat->path_lengths);
  g_free (flat->functions);
  g_free (flat->locations);
  g_free (flat->chain_lengths);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Flat, flat_clear)

typedef struct {
  char name[24];
  gpointer *rows;
  guint32 *n_rows;
  gsize n_columns;
  EmberColumn columns[4];
} Table;

#define N_TABLES 6

static Table
get_table (Flat *flat, const char *prefix, gsize index)
{
  const Table tables[N_TABLES] = {
    { "naming",
      (gpointer *) &flat->naming,
      &flat->n_modules,
      1,
      { EMBER_ARRAY_COLUMN ("naming", flat->naming, FALSE) } },
    { "text",
      (gpointer *) &flat->text,
      &flat->n_bytes,
      1,
      { EMBER_ARRAY_COLUMN ("byte", flat->text, FALSE) } },
    { "files",
      (gpointer *) &flat->path_lengths,
      &flat->n_files,
      1,
      { EMBER_ARRAY_COLUMN ("length", flat->path_lengths, FALSE) } },
    { "functions",
      (gpointer *) &flat->functions,
      &flat->n_functions,
      4,
      { EMBER_FIELD_COLUMN (flat->functions, module, FALSE),
        EMBER_FIELD_COLUMN (flat->functions, file, FALSE),
        EMBER_FIELD_COLUMN (flat->functions, line, FALSE),
        EMBER_FIELD_COLUMN (flat->functions, flags, FALSE) } },
    { "locations",
      (gpointer *) &flat->locations,
      &flat->n_locations,
      3,
      { EMBER_FIELD_COLUMN (flat->locations, function, FALSE),
        EMBER_FIELD_COLUMN (flat->locations, file, FALSE),
        EMBER_FIELD_COLUMN (flat->locations, line, FALSE) } },
    { "chains",
      (gpointer *) &flat->chain_lengths,
      &flat->n_frames,
      1,
      { EMBER_ARRAY_COLUMN ("length", flat->chain_lengths, FALSE) } },
  };
  Table table = tables[index];

  g_snprintf (table.name, sizeof table.name, "%s%s", prefix, tables[index].name);
  return table;
}

static void
append_string (GString *text, const char *string)
{
  g_string_append_c (g_string_append (text, string), '\0');
}

gboolean
ember_bulk_save_names (EmberChunks *chunks, const char *prefix, const EmberNames *names,
                       GError **error)
{
  g_autoptr (GString) text = g_string_new (NULL);
  g_autofree guint32 *path_lengths = g_new (guint32, names->n_files);
  g_autofree guint32 *chain_lengths = g_new (guint32, names->n_frames);

  for (EmberFileId i = 0; i < names->n_files; i++) {
    append_string (text, names->files[i]);
    path_lengths[i] = (guint32) strlen (names->files[i]);
  }
  for (EmberFunctionId i = 0; i < names->n_functions; i++) {
    append_string (text, names->functions[i].name);
    append_string (text, names->functions[i].module_name);
  }
  for (EmberFrameId i = 0; i < names->n_frames; i++)
    ember_names_get_chain (names, i, &chain_lengths[i]);

  Flat flat = {
    names->naming,    names->n_modules,
    text->str,        (guint32) text->len,
    path_lengths,     names->n_files,
    names->functions, names->n_functions,
    names->locations, names->chain_start[names->n_frames],
    chain_lengths,    names->n_frames,
  };
  for (gsize i = 0; i < N_TABLES; i++) {
    Table table = get_table (&flat, prefix, i);
    if (!ember_chunks_append (chunks, table.name, table.columns, table.n_columns, 0, *table.n_rows,
                              error))
      return FALSE;
  }
  return TRUE;
}

/* NULL at the end of the text. */
static const char *
next_string (const Flat *flat, gsize *position)
{
  if (*position >= flat->n_bytes)
    return NULL;

  const char *string = flat->text + *position;
  *position += strlen (string) + 1;
  return string;
}

static gboolean
is_file (const Flat *flat, EmberFileId file)
{
  return file < flat->n_files || file == EMBER_NONE;
}

/* Returns the table that is unsound, or NULL. */
static const char *
unflatten (const Flat *flat, EmberNames *names)
{
  gsize position = 0;

  if (flat->n_bytes > 0 && flat->text[flat->n_bytes - 1] != '\0')
    return "text";

  for (EmberModuleId i = 0; i < flat->n_modules; i++) {
    if (flat->naming[i] >= EMBER_N_NAMINGS)
      return "naming";
    ember_names_set_naming (names, i, flat->naming[i]);
  }
  for (EmberFileId i = 0; i < flat->n_files; i++) {
    const char *path = next_string (flat, &position);
    if (path == NULL || strlen (path) != flat->path_lengths[i] ||
        ember_names_add_file (names, path) != i)
      return "files";
  }
  for (EmberFunctionId i = 0; i < flat->n_functions; i++) {
    EmberFunction function = flat->functions[i];
    function.flags &= EMBER_FUNCTION_UNNAMED;
    function.name = next_string (flat, &position);
    function.module_name = next_string (flat, &position);
    if (function.module_name == NULL || function.module >= flat->n_modules ||
        !is_file (flat, function.file) || ember_names_add_function (names, &function) != i)
      return "functions";
  }
  for (guint32 i = 0; i < flat->n_locations; i++)
    if (flat->locations[i].function >= flat->n_functions ||
        !is_file (flat, flat->locations[i].file))
      return "locations";

  guint32 start = 0;
  for (EmberFrameId i = 0; i < flat->n_frames; i++) {
    guint32 length = flat->chain_lengths[i];
    if (length == 0 || length > flat->n_locations - start)
      return "chains";
    ember_names_add_frame (names, flat->locations + start, length);
    start += length;
  }
  return NULL;
}

gboolean
ember_bulk_load_names (EmberChunks *chunks, const char *prefix, gboolean is_later_revision,
                       EmberNames **names, GError **error)
{
  g_auto (Flat) flat = { 0 };

  for (gsize i = 0; i < N_TABLES; i++) {
    Table table = get_table (&flat, prefix, i);
    if (!ember_chunks_count (chunks, table.name, table.columns[0].stride, table.n_rows, error))
      return FALSE;
    *table.rows = g_malloc0_n (*table.n_rows, table.columns[0].stride);
    table = get_table (&flat, prefix, i);
    if (!ember_chunks_load (chunks, table.name, table.columns, table.n_columns, *table.n_rows,
                            error))
      return FALSE;
  }
  if (flat.n_frames == 0)
    return TRUE;

  for (EmberModuleId i = 0; is_later_revision && i < flat.n_modules; i++)
    if (flat.naming[i] >= EMBER_N_NAMINGS)
      flat.naming[i] = EMBER_NAMING_SYMBOLS;
  *names = ember_names_new (flat.n_modules);
  const char *unsound = unflatten (&flat, *names);
  g_autofree char *table = g_strconcat (prefix, unsound, NULL);
  return unsound == NULL || ember_database_damaged (table, error);
}
