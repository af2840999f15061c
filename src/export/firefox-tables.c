/* There a frame is one of our locations, a source a file, and a library and a resource a module. */
#include "export/firefox-tables.h"

#include "export/formats.h"
#include "export/quoting.h"

#define NULL_VALUE (-1)

void
ember_firefox_begin_column (FILE *out, const char *key)
{
  fprintf (out, ",\n\"%s\":[", key);
}

void
ember_firefox_fill_column (FILE *out, const char *key, const char *value, gsize n)
{
  ember_firefox_begin_column (out, key);
  for (gsize i = 0; i < n; i++) {
    ember_json_separate (out, i);
    fputs_unlocked (value, out);
  }
  fputc (']', out);
}

static void
put (FILE *out, gsize row, gint64 value)
{
  ember_json_separate (out, row);
  if (value == NULL_VALUE)
    fputs ("null", out);
  else
    ember_print_number (out, (guint64) value);
}

/* A column whose row "i" holds @value. */
#define COLUMN(out, key, n, value)         \
  do {                                     \
    ember_firefox_begin_column (out, key); \
    for (gsize i = 0; i < (n); i++)        \
      put (out, i, (gint64) (value));      \
    fputc (']', out);                      \
  } while (0)

static gint64
unless (guint32 value, guint32 absent)
{
  return value != absent ? (gint64) value : NULL_VALUE;
}

static void
begin_table (FILE *out, const char *key, gsize length)
{
  fprintf (out, ",\n\"%s\":{\"length\":%" G_GSIZE_FORMAT, key, length);
}

/* Without a Breakpad id, so that no symbol server is asked about them. */
static void
write_libraries (const EmberProfile *profile, FILE *out)
{
  fputs ("\"libs\":[", out);
  for (EmberModuleId id = 0; id < profile->n_modules; id++) {
    const EmberModule *module = &profile->modules[id];
    const char *const members[][2] = {
      { "name", module->name },      { "debugName", module->name },  { "path", module->path },
      { "debugPath", module->path }, { "codeId", module->build_id },
    };

    ember_json_separate (out, id);
    fputs ("\n{\"arch\":null,\"breakpadId\":\"\"", out);
    for (gsize i = 0; i < G_N_ELEMENTS (members); i++) {
      fprintf (out, ",\"%s\":", members[i][0]);
      ember_print_json_string (out, members[i][1]);
    }
    fputc ('}', out);
  }
  fputc (']', out);
}

/* Where each kind of name starts among the strings. */
typedef struct {
  gsize functions, files, modules;
} Strings;

static Strings
write_strings (const EmberProfile *profile, const char *const *first, guint n_first, FILE *out)
{
  const EmberNames *names = profile->names;
  Strings at = { n_first, (gsize) n_first + names->n_functions,
                 (gsize) n_first + names->n_functions + names->n_files };

  fputs ("\"stringArray\":[", out);
  for (gsize i = 0; i < at.modules + profile->n_modules; i++) {
    ember_json_separate (out, i);
    ember_print_json_string (out, i < at.functions ? first[i]
                                  : i < at.files   ? names->functions[i - at.functions].name
                                  : i < at.modules ? names->files[i - at.files]
                                                   : profile->modules[i - at.modules].name);
  }
  fputc (']', out);
  return at;
}

static void
write_places (const EmberProfile *profile, Strings strings, FILE *out)
{
  guint32 n_files = profile->names->n_files, n_modules = profile->n_modules;

  begin_table (out, "sources", n_files);
  COLUMN (out, "filename", n_files, strings.files + i);
  ember_firefox_fill_column (out, "id", "null", n_files);
  ember_firefox_fill_column (out, "startLine", "1", n_files);
  ember_firefox_fill_column (out, "startColumn", "1", n_files);
  ember_firefox_fill_column (out, "sourceMapURL", "null", n_files);
  fputc ('}', out);

  begin_table (out, "resourceTable", n_modules);
  COLUMN (out, "lib", n_modules, i);
  COLUMN (out, "name", n_modules, strings.modules + i);
  ember_firefox_fill_column (out, "host", "null", n_modules);
  ember_firefox_fill_column (out, "type", "1", n_modules); /* a library */
  fputc ('}', out);
}

/* Each function is a symbol too, because a frame says which symbol it was inlined into. */
static void
write_functions (const EmberNames *names, Strings strings, FILE *out)
{
  const EmberFunction *functions = names->functions;
  guint32 n = names->n_functions;

  begin_table (out, "funcTable", n);
  COLUMN (out, "name", n, strings.functions + i);
  COLUMN (out, "resource", n, functions[i].module);
  COLUMN (out, "source", n, unless (functions[i].file, EMBER_NONE));
  COLUMN (out, "lineNumber", n, unless (functions[i].line, 0));
  ember_firefox_fill_column (out, "columnNumber", "null", n);
  ember_firefox_fill_column (out, "isJS", "false", n);
  ember_firefox_fill_column (out, "relevantForJS", "false", n);
  fputc ('}', out);

  begin_table (out, "nativeSymbols", n);
  COLUMN (out, "name", n, strings.functions + i);
  COLUMN (out, "libIndex", n, functions[i].module);
  ember_firefox_fill_column (out, "address", "0", n);
  ember_firefox_fill_column (out, "functionSize", "null", n);
  fputc ('}', out);
}

/* A frame has no file but its function's, so a line in another file is left out. */
static guint32
get_line (const EmberNames *names, const EmberLocation *location)
{
  return location->file == names->functions[location->function].file ? location->line : 0;
}

static void
write_frames (const EmberProfile *profile, FILE *out)
{
  const EmberNames *names = profile->names;
  const EmberLocation *at = names->locations;
  guint32 n = names->chain_start[names->n_frames];
  g_autofree guint32 *depths = g_new0 (guint32, n);

  for (EmberFrameId frame = 0; frame < names->n_frames; frame++)
    for (guint32 i = names->chain_start[frame]; i < names->chain_start[frame + 1]; i++)
      depths[i] = i - names->chain_start[frame];

  begin_table (out, "frameTable", n);
  COLUMN (out, "func", n, at[i].function);
  COLUMN (out, "line", n, unless (get_line (names, &at[i]), 0));
  COLUMN (out, "inlineDepth", n, depths[i]);
  COLUMN (out, "nativeSymbol", n, at[i - depths[i]].function);
  COLUMN (out, "category", n,
          ember_module_get_origin (&profile->modules[names->functions[at[i].function].module]));
  ember_firefox_fill_column (out, "subcategory", "0", n);
  ember_firefox_fill_column (out, "address", "-1", n);
  ember_firefox_fill_column (out, "innerWindowID", "0", n);
  ember_firefox_fill_column (out, "column", "null", n);
  fputc ('}', out);
}

/* A stack becomes a row for each location of its frame. */
static guint32 *
write_stacks (const EmberProfile *profile, FILE *out)
{
  const guint32 *chain_start = profile->names->chain_start;
  guint32 *leaves = g_new0 (guint32, profile->n_stacks);
  g_autoptr (GArray) prefixes = g_array_new (FALSE, FALSE, sizeof (guint32));
  g_autoptr (GArray) frames = g_array_new (FALSE, FALSE, sizeof (guint32));

  for (EmberStackId id = 0; id < profile->n_stacks; id++) {
    const EmberStack *stack = &profile->stacks[id];

    leaves[id] = stack->parent != EMBER_NONE ? leaves[stack->parent] : EMBER_NONE;
    for (guint32 i = chain_start[stack->frame]; i < chain_start[stack->frame + 1]; i++) {
      g_array_append_val (prefixes, leaves[id]);
      leaves[id] = g_array_append_val (frames, i)->len - 1;
    }
  }
  begin_table (out, "stackTable", frames->len);
  COLUMN (out, "prefix", frames->len, unless (g_array_index (prefixes, guint32, i), EMBER_NONE));
  COLUMN (out, "frame", frames->len, g_array_index (frames, guint32, i));
  fputc ('}', out);
  return leaves;
}

guint32 *
ember_firefox_write_tables (const EmberProfile *profile, const char *const *strings,
                            guint n_strings, FILE *out)
{
  write_libraries (profile, out);
  fputs (",\n\"shared\":{", out);

  Strings places = write_strings (profile, strings, n_strings, out);
  write_places (profile, places, out);
  write_functions (profile->names, places, out);
  write_frames (profile, out);

  guint32 *leaves = write_stacks (profile, out);
  fputc ('}', out);
  return leaves;
}
