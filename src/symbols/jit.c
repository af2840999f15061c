#include "symbols/jit.h"

#include <sys/stat.h>
#include <unistd.h>

#include "symbols/demangle.h"
#include "symbols/lines.h"
#include "symbols/ranges.h"
#include "symbols/reader.h"

/* From the kernel's tools/perf/Documentation/jitdump-specification.txt. */
#define JITDUMP_MAGIC 0x4A695444
#define JITDUMP_HEADER_SIZE 40
#define JITDUMP_FLAG_ARCH_TIMESTAMP 1
#define JITDUMP_RECORD_HEADER_SIZE 16
#define JITDUMP_CODE_LOAD 0
#define JITDUMP_CODE_MOVE 1

#define MAX_RECORD_PREFIX 4096 /* of a record, what is read: its fields and its name */
#define NO_TIME G_MININT64

typedef struct {
  const char *name; /* interned, like the file */
  const char *file; /* or NULL */
  guint32 line;
  gint64 time_ns; /* when it came to this address, or NO_TIME */
} Code;

typedef struct {
  int fd;
  guint64 offset; /* how far it has been read */
  gboolean is_dump;
  gboolean has_times;
  GHashTable *loads; /* from a jitdump's code index to the index of the code, plus one */
} File;

struct _EmberJit {
  GArray *files;
  GStringChunk *strings;
  GArray *code;
  EmberRanges dumped;
  EmberRanges mapped;
  GHashTable *lines; /* from "name file" to its line, or to 0 if it has several */
};

static void
clear_file (gpointer data)
{
  File *file = data;

  close (file->fd);
  g_hash_table_unref (file->loads);
}

EmberJit *
ember_jit_new (void)
{
  EmberJit *jit = g_new0 (EmberJit, 1);

  jit->files = g_array_new (FALSE, FALSE, sizeof (File));
  g_array_set_clear_func (jit->files, clear_file);
  jit->strings = g_string_chunk_new (1 << 16);
  jit->code = g_array_new (FALSE, FALSE, sizeof (Code));
  jit->lines = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  return jit;
}

void
ember_jit_free (EmberJit *jit)
{
  g_array_unref (jit->files);
  g_string_chunk_free (jit->strings);
  g_array_unref (jit->code);
  ember_ranges_clear (&jit->dumped);
  ember_ranges_clear (&jit->mapped);
  g_hash_table_unref (jit->lines);
  g_free (jit);
}

static gboolean
has_file (const EmberJit *jit, const struct stat *status)
{
  struct stat other;

  for (guint i = 0; i < jit->files->len; i++)
    if (fstat (g_array_index (jit->files, File, i).fd, &other) == 0 &&
        other.st_dev == status->st_dev && other.st_ino == status->st_ino)
      return TRUE;
  return FALSE;
}

void
ember_jit_add_file (EmberJit *jit, int fd)
{
  struct stat status;

  if (fstat (fd, &status) != 0 || !S_ISREG (status.st_mode) || has_file (jit, &status)) {
    close (fd);
    return;
  }

  File file = { .fd = fd, .loads = g_hash_table_new (NULL, NULL) };
  g_array_append_val (jit->files, file);
}

gboolean
ember_jit_has_files (const EmberJit *jit)
{
  return jit->files->len > 0;
}

/* Cuts ":12" off the end of @text. Returns the number, or 0 if there is none. */
static guint32
cut_number (char *text)
{
  char *colon = strrchr (text, ':');
  guint64 number;

  if (colon == NULL || !g_ascii_string_to_unsigned (colon + 1, 10, 1, G_MAXUINT32, &number, NULL))
    return 0;
  *colon = '\0';
  return (guint32) number;
}

/* V8 writes "JS:*parse /app/main.js:12:3", where the sign is the tier that compiled the function.
 * All tiers are one function. */
static gboolean
parse_v8_name (EmberJit *jit, const char *text, Code *code)
{
  static const char *const kinds[] = {
    "JS:", "LazyCompile:", "Function:", "InterpretedFunction:", "Script:", "Eval:"
  };
  gsize kind = 0;

  while (kind < G_N_ELEMENTS (kinds) && !g_str_has_prefix (text, kinds[kind]))
    kind++;
  if (kind == G_N_ELEMENTS (kinds))
    return FALSE;
  text += strlen (kinds[kind]);

  g_autofree char *name = g_strdup (text + strspn (text, "~^+*'"));
  guint32 last = cut_number (name);
  guint32 line = last > 0 ? cut_number (name) : 0;
  /* Both a name ("get size") and a path may have spaces. */
  char *space = strstr (name, " /") != NULL ? strstr (name, " /") : strrchr (name, ' ');
  if (last == 0 || space == NULL)
    return FALSE;

  const char *file = space + 1 + (g_str_has_prefix (space + 1, "file://") ? strlen ("file://") : 0);
  *space = '\0';
  code->name = g_string_chunk_insert_const (jit->strings, name[0] != '\0' ? name : "(anonymous)");
  code->file = g_string_chunk_insert_const (jit->strings, file);
  code->line = line > 0 ? line : last;

  char *key = g_strconcat (code->name, " ", code->file, NULL);
  gpointer known, own = GUINT_TO_POINTER (code->line);
  gboolean shared = name[0] == '\0' ||
                    (g_hash_table_lookup_extended (jit->lines, key, NULL, &known) && known != own);
  g_hash_table_insert (jit->lines, key, shared ? NULL : own);
  return TRUE;
}

static void
add_code (EmberJit *jit, EmberRanges *ranges, guint64 start, guint64 size, const char *name,
          gint64 time_ns)
{
  Code code = { .time_ns = time_ns };

  if (!parse_v8_name (jit, name, &code))
    code.name = g_string_chunk_insert_const (jit->strings, name);
  if (name[0] != '\0')
    ember_ranges_add (ranges, start, start + size, jit->code->len);
  g_array_append_val (jit->code, code);
}

/* "START SIZE name" */
static void
read_map_line (char *line, gpointer data)
{
  EmberJit *jit = data;
  guint64 start, size;

  if (ember_take_hex (&line, &start) && ember_take_hex (&line, &size))
    add_code (jit, &jit->mapped, start, size, g_strchomp (line), NO_TIME);
}

static EmberReader
read_bytes (const File *file, guint8 *buffer, gsize size)
{
  gssize n = TEMP_FAILURE_RETRY (pread (file->fd, buffer, size, (off_t) file->offset));

  return (EmberReader){ .bytes = buffer, .size = (gsize) MAX (n, 0) };
}

static void
read_dump_record (EmberJit *jit, File *file, EmberReader *record)
{
  guint64 type = ember_reader_take_at (record, 0, 4);
  gint64 time_ns = file->has_times ? (gint64) ember_reader_take_at (record, 8, 8) : NO_TIME;
  gboolean moved = type == JITDUMP_CODE_MOVE;
  guint64 start = ember_reader_take_at (record, moved ? 40 : 32, 8);
  guint64 size = ember_reader_take (record, 8);
  gpointer index = GSIZE_TO_POINTER (ember_reader_take (record, 8));

  if (record->failed)
    return;
  if (type == JITDUMP_CODE_LOAD) {
    g_autofree char *name =
        g_strndup ((const char *) record->bytes + record->at, record->size - record->at);

    add_code (jit, &jit->dumped, start, size, name, time_ns);
    g_hash_table_insert (file->loads, index, GUINT_TO_POINTER (jit->code->len));
  } else if (moved && g_hash_table_contains (file->loads, index)) {
    guint loaded = GPOINTER_TO_UINT (g_hash_table_lookup (file->loads, index)) - 1;
    Code code = g_array_index (jit->code, Code, loaded);

    code.time_ns = time_ns;
    ember_ranges_add (&jit->dumped, start, start + size, jit->code->len);
    g_array_append_val (jit->code, code);
  }
}

static void
read_dump (EmberJit *jit, File *file)
{
  guint8 buffer[MAX_RECORD_PREFIX];

  for (;;) {
    EmberReader record = read_bytes (file, buffer, sizeof buffer);
    guint64 size = ember_reader_take_at (&record, 4, 4);

    if (size < JITDUMP_RECORD_HEADER_SIZE || record.size < MIN (size, sizeof buffer))
      return;
    record.size = MIN (size, sizeof buffer);
    read_dump_record (jit, file, &record);
    file->offset += size;
  }
}

static void
read_file (EmberJit *jit, File *file)
{
  if (file->offset == 0) {
    guint8 buffer[JITDUMP_HEADER_SIZE];
    EmberReader header = read_bytes (file, buffer, sizeof buffer);

    file->is_dump = ember_reader_take (&header, 4) == JITDUMP_MAGIC;
    if (file->is_dump) {
      guint64 size = ember_reader_take_at (&header, 8, 4);

      file->has_times = (ember_reader_take_at (&header, 32, 8) & JITDUMP_FLAG_ARCH_TIMESTAMP) == 0;
      if (header.failed || size < JITDUMP_HEADER_SIZE)
        return;
      file->offset = size;
    }
  }

  if (file->is_dump)
    read_dump (jit, file);
  else
    ember_read_lines (file->fd, &file->offset, read_map_line, jit);
}

gboolean
ember_jit_update (EmberJit *jit)
{
  guint known = jit->code->len;

  for (guint i = 0; i < jit->files->len; i++)
    read_file (jit, &g_array_index (jit->files, File, i));
  if (jit->code->len > known) {
    ember_ranges_sort (&jit->dumped);
    ember_ranges_sort (&jit->mapped);
  }
  return jit->dumped.len > 0 || jit->mapped.len > 0;
}

/* Sets @found to code that may have been at @address while it was @seen. Returns FALSE if other
 * code may have been there too. */
static gboolean
find_code (const EmberJit *jit, const EmberRanges *ranges, guint64 address,
           const EmberTimeSpan *seen, const Code **found)
{
  const EmberRange *first = ember_ranges_find (ranges, address);
  gint64 since_ns = NO_TIME;

  /* Whatever came last before the first sample had replaced all that came earlier. */
  for (const EmberRange *range = first; seen != NULL && range != NULL;
       range = ember_ranges_find_next (ranges, address, range)) {
    gint64 time_ns = g_array_index (jit->code, Code, range->value).time_ns;

    if (time_ns <= seen->first_ns)
      since_ns = MAX (since_ns, time_ns);
  }

  for (const EmberRange *range = first; range != NULL;
       range = ember_ranges_find_next (ranges, address, range)) {
    const Code *code = &g_array_index (jit->code, Code, range->value);

    if (seen != NULL && code->time_ns != NO_TIME &&
        (code->time_ns < since_ns || code->time_ns > seen->last_ns))
      continue;
    if (*found != NULL && ((*found)->name != code->name || (*found)->file != code->file ||
                           (*found)->line != code->line))
      return FALSE;
    *found = code;
  }
  return TRUE;
}

EmberFunctionId
ember_jit_find (const EmberJit *jit, guint64 address, const EmberTimeSpan *seen,
                const EmberSink *sink)
{
  const EmberRanges *ranges =
      ember_ranges_find (&jit->dumped, address) != NULL ? &jit->dumped : &jit->mapped;
  const Code *code = NULL;

  if (!find_code (jit, ranges, address, seen, &code) || code == NULL)
    return EMBER_NONE;

  g_autofree char *name = NULL;
  if (code->file == NULL) {
    name = ember_symbol_is_mangled (code->name) ? ember_demangle (code->name) : NULL;
  } else {
    /* Functions of one name in one file, like the methods of two classes, go by their lines. */
    g_autofree char *key = g_strconcat (code->name, " ", code->file, NULL);
    g_autofree char *file_name = g_path_get_basename (code->file);

    if (g_hash_table_lookup (jit->lines, key) == NULL)
      name = g_strdup_printf ("%s %s:%u", code->name, file_name, code->line);
  }
  return ember_sink_add_function (sink, name != NULL ? name : code->name,
                                  ember_sink_add_file (sink, code->file), code->line);
}
