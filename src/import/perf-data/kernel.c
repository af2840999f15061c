#include "import/perf-data/kernel.h"

#include <elf.h>
#include <fcntl.h>
#include <unistd.h>

#include "binary/finder.h"
#include "ingest/address-space.h"

#define KERNEL_MAP "[kernel.kallsyms]"
#define MAX_LIST_SIZE ((gsize) 256 << 20)
#define MAX_MODULES 16384
#define PAGE_BYTES 4096
/* Further before the reference than this, a symbol is no address of code. */
#define MAX_LEAD ((guint64) 16 << 20)

typedef struct {
  EmberImage image; /* first, so that a mapping leads back here; its path is like "[ext4]" */
  guint64 start;
  guint64 lowest_listed; /* of its symbols in the list at hand */
} Module;

typedef struct {
  guint64 address;
  guint32 size;
  gboolean is_ambiguous; /* other code has had its address */
  char name[];
} Generated;

struct _EmberKernel {
  EmberImport *import;
  const EmberPerfHeader *header;
  EmberImage core;
  char *reference; /* a symbol of the core, whose address tells where that lay in this boot */
  guint64 reference_address;
  GHashTable *modules; /* by name */
  GArray *space;       /* of the modules */
  GHashTable *generated;
  gboolean is_hit;
  GThread *lister;
};

static void
module_free (gpointer data)
{
  g_free (((Module *) data)->image.path);
  g_free (data);
}

EmberKernel *
ember_kernel_new (EmberImport *import, const EmberPerfHeader *header)
{
  EmberKernel *kernel = g_new0 (EmberKernel, 1);

  kernel->import = import;
  kernel->header = header;
  kernel->core = (EmberImage){ .path = g_strdup ("[kernel]"), .module = EMBER_NONE };
  kernel->modules = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, module_free);
  kernel->space = ember_address_space_new ();
  kernel->generated = g_hash_table_new_full (g_int64_hash, g_int64_equal, NULL, g_free);
  return kernel;
}

void
ember_kernel_free (EmberKernel *kernel)
{
  if (kernel->lister != NULL)
    g_free (g_thread_join (kernel->lister));
  g_free (kernel->core.path);
  g_free (kernel->core.build_id);
  g_free (kernel->reference);
  g_hash_table_unref (kernel->modules);
  g_array_unref (kernel->space);
  g_hash_table_unref (kernel->generated);
  g_free (kernel);
}

/* "/lib/modules/6.1/kernel/sound/snd-pcm.ko.xz" is "[snd_pcm]". NULL for what is no module. */
static char *
make_module_name (const char *path)
{
  if (path[0] == '[')
    return g_strdup (path);

  g_autofree char *name = g_path_get_basename (path);
  char *suffix = g_strrstr (name, ".ko");
  if (suffix == NULL)
    return NULL;
  *suffix = '\0';
  return g_strdup_printf ("[%s]", g_strdelimit (name, "-", '_'));
}

void
ember_kernel_add_map (EmberKernel *kernel, const EmberPerfMap *map)
{
  /* The name of the reference follows, and its address stands in place of an offset. */
  if (g_str_has_prefix (map->path, KERNEL_MAP)) {
    g_free (kernel->reference);
    kernel->reference = g_strdup (map->path + strlen (KERNEL_MAP));
    kernel->reference_address = map->file_offset;
    if (map->build_id[0] != '\0' && kernel->core.build_id == NULL)
      kernel->core.build_id = g_strdup (map->build_id);
    return;
  }

  g_autofree char *name = make_module_name (map->path);
  if (name == NULL || map->start == 0 || g_hash_table_contains (kernel->modules, name) ||
      g_hash_table_size (kernel->modules) == MAX_MODULES)
    return;

  Module *module = g_new (Module, 1);
  *module = (Module){ { .path = g_steal_pointer (&name), .module = EMBER_NONE },
                      map->start,
                      G_MAXUINT64 };
  g_hash_table_insert (kernel->modules, module->image.path, module);

  /* Old versions of perf let the last module reach to the end of the address space, which on some
   * machines has the core in it. */
  guint64 end =
      map->start < kernel->reference_address ? MIN (map->end, kernel->reference_address) : map->end;
  ember_address_space_add (
      kernel->space, &(EmberMapping){ .range = { map->start, end }, .image = &module->image });
}

void
ember_kernel_add_symbol (EmberKernel *kernel, const struct perf_event_header *record)
{
  EmberCursor cursor = ember_cursor_of (record + 1, record->size - sizeof *record);
  guint64 address = ember_cursor_take_u64 (&cursor);
  guint32 size = ember_cursor_take_u32 (&cursor);

  ember_cursor_take_u32 (&cursor); /* its type, and whether it comes or goes */

  const char *name = ember_cursor_take_string (&cursor);
  Generated *known = g_hash_table_lookup (kernel->generated, &address);
  if (cursor.overrun || strpbrk (name, "\t\n") != NULL)
    return;
  if (known != NULL) {
    known->is_ambiguous |= !g_str_equal (known->name, name);
    return;
  }

  Generated *code = g_malloc (sizeof *code + strlen (name) + 1);
  *code = (Generated){ address, size, FALSE };
  memcpy (code->name, name, strlen (name) + 1);
  g_hash_table_insert (kernel->generated, &code->address, code);
}

static const char *
get_build_id (const EmberKernel *kernel)
{
  const char *listed = g_hash_table_lookup (kernel->header->build_ids, KERNEL_MAP);

  return listed != NULL && listed[0] != '\0' ? listed : kernel->core.build_id;
}

EmberModuleId
ember_kernel_find_module (EmberKernel *kernel, guint64 address)
{
  const EmberMapping *mapping = ember_address_space_find (kernel->space, address);
  EmberImage *image = mapping != NULL ? mapping->image : &kernel->core;

  if (image->module == EMBER_NONE) {
    EmberModule module = { .kind = EMBER_MODULE_KERNEL, .path = image->path };
    image->module = ember_profile_add_module (kernel->import->profile, &module);
    kernel->is_hit = TRUE;
  }
  return image->module;
}

/* For g_free(), or NULL. */
static char *
read_running_build_id (void)
{
  g_autofree char *notes = NULL;
  gsize size;

  if (!g_file_get_contents ("/sys/kernel/notes", &notes, &size, NULL))
    return NULL;

  for (EmberCursor cursor = ember_cursor_of (notes, size); !cursor.overrun;) {
    Elf64_Nhdr note = { 0 };

    ember_cursor_take_into (&cursor, &note, sizeof note);

    const char *owner = ember_cursor_take (&cursor, (note.n_namesz + 3) / 4, 4);
    const guint8 *bytes = ember_cursor_take (&cursor, (note.n_descsz + 3) / 4, 4);
    if (!cursor.overrun && note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof ELF_NOTE_GNU &&
        memcmp (owner, ELF_NOTE_GNU, sizeof ELF_NOTE_GNU) == 0)
      return ember_perf_build_id_to_hex (bytes, MIN (note.n_descsz, EMBER_MAX_BUILD_ID_BYTES));
  }
  return NULL;
}

gboolean
ember_kernel_is_running (const EmberKernel *kernel, gboolean otherwise)
{
  const char *recorded = get_build_id (kernel);
  g_autofree char *running = recorded != NULL ? read_running_build_id () : NULL;

  return running != NULL ? g_str_equal (recorded, running) : otherwise;
}

/* Takes @fd, which may be -1. For g_free(), or NULL. */
static char *
read_list (int fd)
{
  if (fd < 0)
    return NULL;

  GString *text = g_string_sized_new (1 << 20);
  char block[1 << 16];
  for (gssize n;
       text->len < MAX_LIST_SIZE && (n = TEMP_FAILURE_RETRY (read (fd, block, sizeof block))) > 0;)
    g_string_append_len (text, block, n);
  close (fd);
  return g_string_free (text, FALSE);
}

static gpointer
read_running_list (gpointer unused)
{
  return read_list (open ("/proc/kallsyms", O_RDONLY | O_CLOEXEC));
}

void
ember_kernel_foresee_listing (EmberKernel *kernel)
{
  if (kernel->lister == NULL)
    kernel->lister = g_thread_try_new ("kallsyms", read_running_list, NULL, NULL);
}

/* "ffffffffc0001000 t ext4_read\t[ext4]" */
typedef struct {
  guint64 address;
  const char *rest; /* from the blank after the address, to the end of the line */
  const char *end;
  const char *module; /* within the rest, or NULL */
} Line;

static gboolean
take_line (const char **text, Line *line)
{
  const char *at = *text;

  line->end = strchr (at, '\n');
  if (line->end == NULL)
    return FALSE;

  guint64 address = 0;
  for (; g_ascii_isxdigit (*at); at++)
    address = address << 4 | (guint) ((*at & 15) + (*at >> 6) * 9);
  line->address = address;
  line->rest = at;
  line->module = memchr (at, '\t', (gsize) (line->end - at));
  *text = line->end + 1;
  return TRUE;
}

static Module *
find_module_of (const EmberKernel *kernel, const Line *line)
{
  g_autofree char *name = g_strndup (line->module + 1, (gsize) (line->end - line->module - 1));

  return g_hash_table_lookup (kernel->modules, name);
}

/* Where @list has the reference, or 0. Notes where it has each module, too. */
static guint64
survey (EmberKernel *kernel, const char *list)
{
  gsize length = strlen (kernel->reference);
  guint64 address = 0;
  Module *module;
  Line line;

  while (take_line (&list, &line)) {
    if (line.module == NULL) {
      if (address == 0 && (gsize) (line.end - line.rest) == length + 3 &&
          memcmp (line.rest + 3, kernel->reference, length) == 0)
        address = line.address;
    } else if (g_ascii_tolower (line.rest[1]) == 't' && line.address != 0 &&
               (module = find_module_of (kernel, &line)) != NULL) {
      module->lowest_listed = MIN (module->lowest_listed, line.address);
    }
  }
  return address;
}

static void
append_address (GString *text, guint64 address)
{
  char digits[16];

  for (gsize i = sizeof digits; i-- > 0; address >>= 4)
    digits[i] = "0123456789abcdef"[address & 15];
  g_string_append_len (text, digits, sizeof digits);
}

/* The core moves as a whole from boot to boot. A module moves by itself and may have been
 * rebuilt, so it is named only if everything lies where it did. */
static GString *
relocate (EmberKernel *kernel, const char *list)
{
  guint64 listed = list != NULL ? survey (kernel, list) : 0;
  guint64 shift = kernel->reference_address - listed;
  Line line;

  if (listed == 0)
    return NULL;

  GString *text = g_string_sized_new (strlen (list));
  const char *unchanged = list; /* lines that are still to be copied as they are */
  for (const char *start = list; take_line (&list, &line); start = list) {
    const Module *module = line.module != NULL ? find_module_of (kernel, &line) : NULL;
    gboolean is_kept = line.module == NULL ? line.address >= listed - MIN (listed, MAX_LEAD)
                                           : module != NULL && shift == 0 &&
                                                 module->lowest_listed - module->start < PAGE_BYTES;

    if (is_kept && shift == 0)
      continue;
    g_string_append_len (text, unchanged, start - unchanged);
    unchanged = list;
    if (is_kept) {
      append_address (text, line.address + shift);
      g_string_append_len (text, line.rest, line.end + 1 - line.rest);
    }
  }
  g_string_append_len (text, unchanged, list - unchanged);
  return text;
}

static void
append_generated (const EmberKernel *kernel, GString *text)
{
  GHashTableIter iter;
  gpointer value;

  g_hash_table_iter_init (&iter, kernel->generated);
  while (g_hash_table_iter_next (&iter, NULL, &value)) {
    const Generated *code = value;

    if (code->is_ambiguous)
      continue;
    append_address (text, code->address);
    g_string_append_printf (text, " t %s\t[bpf]\n", code->name);
    append_address (text, code->address + code->size);
    g_string_append (text, " d end\t[bpf]\n");
  }
}

static char *
read_copied_list (const EmberKernel *kernel)
{
  g_autofree char *cached = ember_perf_cache_get_path (get_build_id (kernel), "kallsyms");
  g_autoptr (EmberFinder) finder = ember_finder_new (kernel->import->symbol_dirs, NULL);
  int fd = cached != NULL ? ember_open_regular (AT_FDCWD, cached, NULL) : -1;

  return read_list (fd >= 0 ? fd : ember_finder_open_in_directories (finder, "kallsyms"));
}

GBytes *
ember_kernel_list_symbols (EmberKernel *kernel, gboolean is_running)
{
  GString *text = NULL;

  if (!kernel->is_hit || kernel->reference == NULL || kernel->reference_address == 0)
    return NULL;

  if (is_running) {
    g_autofree char *list = kernel->lister != NULL
                                ? g_thread_join (g_steal_pointer (&kernel->lister))
                                : read_running_list (NULL);
    text = relocate (kernel, list);
  }
  /* The running kernel may hide its addresses from this user. */
  if (text == NULL) {
    g_autofree char *list = read_copied_list (kernel);
    text = relocate (kernel, list);
  }
  if (text == NULL)
    return NULL;
  append_generated (kernel, text);
  return g_string_free_to_bytes (text);
}
