#include "import/sysprof/files.h"

#include <string.h>

#define SYMBOLS_FILE "__symbols__"
#define SYMBOL_SIZE 32

typedef struct {
  GByteArray *bytes;
  gboolean is_whole;
} File;

typedef struct {
  guint32 pid;
  guint64 start;
  guint64 last; /* Sysprof 3 includes this address; for later ones another symbol starts there */
  const char *name;
} Symbol;

struct _EmberSysprofFiles {
  GHashTable *by_path; /* without ".gz" */
  gsize n_bytes;
  GBytes *symbol_file;
  GArray *symbols;
};

static void
file_free (gpointer data)
{
  g_byte_array_unref (((File *) data)->bytes);
  g_free (data);
}

EmberSysprofFiles *
ember_sysprof_files_new (void)
{
  EmberSysprofFiles *files = g_new0 (EmberSysprofFiles, 1);

  files->by_path = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, file_free);
  files->symbols = g_array_new (FALSE, FALSE, sizeof (Symbol));
  return files;
}

void
ember_sysprof_files_free (EmberSysprofFiles *files)
{
  g_hash_table_unref (files->by_path);
  g_clear_pointer (&files->symbol_file, g_bytes_unref);
  g_array_unref (files->symbols);
  g_free (files);
}

void
ember_sysprof_files_add_chunk (EmberSysprofFiles *files, const EmberSysprofFrame *frame)
{
  const char *given = frame->chunk.path;
  g_autofree char *path =
      g_strndup (given, strlen (given) - (g_str_has_suffix (given, ".gz") ? 3 : 0));
  File *file = g_hash_table_lookup (files->by_path, path);

  if (!g_str_equal (path, SYMBOLS_FILE) && !g_str_equal (path, "/proc/kallsyms") &&
      !g_str_equal (path, "/proc/mounts") && !g_str_has_suffix (path, "/mountinfo"))
    return;
  if (file == NULL) {
    file = g_new0 (File, 1);
    file->bytes = g_byte_array_new ();
    g_hash_table_insert (files->by_path, g_steal_pointer (&path), file);
  }
  if (file->is_whole)
    return;
  files->n_bytes += frame->n_items;
  if (files->n_bytes <= EMBER_MAX_SYMBOL_LIST_BYTES)
    g_byte_array_append (file->bytes, frame->items, (guint) frame->n_items);
  file->is_whole = frame->chunk.is_last;
}

gboolean
ember_sysprof_files_check (const EmberSysprofFiles *files, GError **error)
{
  return files->n_bytes <= EMBER_MAX_SYMBOL_LIST_BYTES ||
         ember_import_fail (error, "%s", ember_limit_explain (EMBER_LIMIT_SYMBOL_LIST));
}

GBytes *
ember_sysprof_files_read (EmberSysprofFiles *files, const char *path)
{
  const File *file = g_hash_table_lookup (files->by_path, path);

  /* The last symbol of half a kallsyms would name all the code after it. */
  if (file == NULL || !file->is_whole || file->bytes->len == 0)
    return NULL;

  g_autoptr (GBytes) stored = g_bytes_new_static (file->bytes->data, file->bytes->len);
  g_autoptr (EmberInput) input = ember_input_new_for_bytes (stored, NULL);
  gsize size;
  const guint8 *bytes = ember_input_peek (input, EMBER_MAX_RECORD_BYTES, &size);

  return size < EMBER_MAX_RECORD_BYTES && ember_input_check (input, NULL) &&
                 !ember_input_was_cut (input)
             ? g_bytes_new (bytes, size)
             : NULL;
}

static int
compare_symbols (gconstpointer a, gconstpointer b)
{
  const Symbol *symbol_a = a, *symbol_b = b;

  if (symbol_a->pid != symbol_b->pid)
    return symbol_a->pid < symbol_b->pid ? -1 : 1;
  return (symbol_a->start > symbol_b->start) - (symbol_a->start < symbol_b->start);
}

/* Entries up to one of zeros, and then the strings that they point to. */
void
ember_sysprof_files_load_symbols (EmberSysprofFiles *files, gboolean is_big_endian)
{
  gsize size = 0;

  files->symbol_file = ember_sysprof_files_read (files, SYMBOLS_FILE);
  const guint8 *bytes =
      files->symbol_file != NULL ? g_bytes_get_data (files->symbol_file, &size) : NULL;
  const guint8 *last_end = size > 0 ? memrchr (bytes, '\0', size) : NULL;

  for (gsize at = 0; last_end != NULL && at + SYMBOL_SIZE <= size; at += SYMBOL_SIZE) {
    gsize name = ember_sysprof_read_number (bytes + at + 20, 4, is_big_endian);
    Symbol symbol = { (guint32) ember_sysprof_read_number (bytes + at + 16, 4, is_big_endian),
                      ember_sysprof_read_number (bytes + at, 8, is_big_endian),
                      ember_sysprof_read_number (bytes + at + 8, 8, is_big_endian), NULL };

    if (symbol.start == 0 && symbol.last == 0 && symbol.pid == 0 && name == 0)
      break;
    if (name != 0 && name < (gsize) (last_end - bytes))
      symbol.name = (const char *) bytes + name;
    /* What Sysprof shows where it has no name. */
    if (symbol.name != NULL && (g_ascii_strncasecmp (symbol.name, "In file ", 8) == 0 ||
                                g_str_has_prefix (symbol.name, "In Kernel+0x")))
      symbol.name = NULL;
    g_array_append_val (files->symbols, symbol);
  }
  g_array_sort (files->symbols, compare_symbols);
}

static const char *
find_symbol (const GArray *array, guint32 pid, guint64 address)
{
  const Symbol *symbols = (const Symbol *) array->data, wanted = { pid, address, 0, NULL };
  guint low = 0, high = array->len;

  while (low < high) {
    guint middle = low + (high - low) / 2;
    if (compare_symbols (&symbols[middle], &wanted) <= 0)
      low = middle + 1;
    else
      high = middle;
  }
  return low > 0 && symbols[low - 1].pid == pid && address <= symbols[low - 1].last
             ? symbols[low - 1].name
             : NULL;
}

const char *
ember_sysprof_files_find_symbol (const EmberSysprofFiles *files, gint32 pid, guint64 address)
{
  const char *name = find_symbol (files->symbols, (guint32) pid, address);

  /* Sysprof 45 and later keep the kernel's under pid 0. */
  return name != NULL ? name : find_symbol (files->symbols, 0, address);
}

char *
ember_sysprof_move_path (const char *path, const char *from, const char *to)
{
  gsize length = strlen (from) - (g_str_has_suffix (from, "/") ? 1 : 0);

  if (strncmp (path, from, length) != 0 || path[length] != '/')
    return NULL;
  return g_build_filename (to, path + length, NULL);
}

static GStrv
read_lines (EmberSysprofFiles *files, const char *path)
{
  g_autoptr (GBytes) bytes = ember_sysprof_files_read (files, path);
  g_autofree char *text = bytes != NULL && g_bytes_get_size (bytes) > 0
                              ? g_strndup (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes))
                              : NULL;

  return g_strsplit (text != NULL ? text : "", "\n", -1);
}

/* The fields of a line of mountinfo: the folder of the file system that is mounted, and where. */
enum {
  ROOT = 3,
  MOUNT_POINT = 4
};

char *
ember_sysprof_files_find_on_host (EmberSysprofFiles *files, gint32 pid, const char *path)
{
  g_autofree char *name = g_strdup_printf ("/proc/%d/mountinfo", pid);
  g_auto (GStrv) own = read_lines (files, name), host = read_lines (files, "/proc/mounts");
  g_autofree char *on_device = NULL, *device = NULL;
  gsize best = 0;

  for (char **line = own; *line != NULL; line++) {
    g_auto (GStrv) fields = g_strsplit (*line, " ", MOUNT_POINT + 2);
    const char *tail = strstr (*line, " - ");
    g_auto (GStrv) kind = g_strsplit (tail != NULL ? tail + 3 : "", " ", 3);

    if (g_strv_length (fields) <= MOUNT_POINT || g_strv_length (kind) < 2 ||
        strlen (fields[MOUNT_POINT]) < best)
      continue;

    char *moved = ember_sysprof_move_path (path, fields[MOUNT_POINT], fields[ROOT]);
    if (moved != NULL) {
      best = strlen (fields[MOUNT_POINT]);
      g_free (on_device);
      g_free (device);
      on_device = moved;
      device = g_strconcat (kind[1], " ", NULL);
    }
  }
  for (char **line = host; *line != NULL && device != NULL; line++) {
    if (g_str_has_prefix (*line, device)) {
      char *folder = *line + strlen (device);

      folder[strcspn (folder, " ")] = '\0';
      return g_build_filename (folder, on_device, NULL);
    }
  }
  return NULL;
}
