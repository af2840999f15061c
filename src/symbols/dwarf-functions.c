#include "symbols/dwarf-functions.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

#include "symbols/demangle.h"
#include "symbols/dwarf-lines.h"

typedef struct {
  GArray *listed;    /* of EmberLineFile */
  EmberFileId ids[]; /* plus 1, or 0 until one is asked for */
} UnitFiles;

/* An entry's address in memory stands for it: offsets repeat across .dwo and dwz files. */
struct _EmberDwarfFunctions {
  EmberSymbolTable *symbols;
  const EmberSink *sink;
  EmberSpeller *speller;
  GHashTable *entry_symbols;    /* by origin */
  GHashTable *functions;        /* by origin */
  GHashTable *unique_functions; /* by name */
  GHashTable *files;            /* UnitFiles, by unit */
  GHashTable *skeletons;        /* by split unit */
};

static void
free_unit_files (gpointer data)
{
  g_array_unref (((UnitFiles *) data)->listed);
  g_free (data);
}

EmberDwarfFunctions *
ember_dwarf_functions_new (EmberSymbolTable *symbols, const EmberSink *sink)
{
  EmberDwarfFunctions *self = g_new0 (EmberDwarfFunctions, 1);

  self->symbols = symbols;
  self->sink = sink;
  self->speller = ember_speller_new ();
  self->entry_symbols = g_hash_table_new (NULL, NULL);
  self->functions = g_hash_table_new (NULL, NULL);
  self->unique_functions = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->files = g_hash_table_new_full (NULL, NULL, NULL, free_unit_files);
  self->skeletons = g_hash_table_new (NULL, NULL);
  return self;
}

void
ember_dwarf_functions_free (EmberDwarfFunctions *self)
{
  ember_speller_free (self->speller);
  g_hash_table_unref (self->entry_symbols);
  g_hash_table_unref (self->functions);
  g_hash_table_unref (self->unique_functions);
  g_hash_table_unref (self->files);
  g_hash_table_unref (self->skeletons);
  g_free (self);
}

/* Removes "." and "name/..", and keeps a relative path relative. */
static char *
tidy_path (const char *path)
{
  g_auto (GStrv) parts = g_strsplit (path, "/", -1);
  g_autoptr (GPtrArray) kept = g_ptr_array_new ();

  for (GStrv part = parts; *part != NULL; part++)
    if (strcmp (*part, "..") == 0 && kept->len > 0 &&
        strcmp (kept->pdata[kept->len - 1], "..") != 0)
      g_ptr_array_remove_index (kept, kept->len - 1);
    else if (**part != '\0' && strcmp (*part, ".") != 0)
      g_ptr_array_add (kept, *part);
  g_ptr_array_add (kept, NULL);

  g_autofree char *joined = g_strjoinv ("/", (GStrv) kept->pdata);
  return g_strconcat (path[0] == '/' ? "/" : "", joined, NULL);
}

static gboolean
start_alike (const char *a, const char *b)
{
  gsize length = strcspn (a, "/");

  return strncmp (a, b, length) == 0 && b[length] == '/';
}

static char *
complete_path (const char *directory, const char *path)
{
  /* A reproducible build writes its top directory as ".", in the unit's directory and in paths that
   * were absolute. Such a path does not start from the unit's directory. */
  gboolean joined = directory == NULL || g_path_is_absolute (path) ||
                    (!g_path_is_absolute (directory) && start_alike (directory, path));
  g_autofree char *whole = g_build_filename (joined ? "" : directory, path, NULL);
  g_autofree char *tidy = tidy_path (whole);

  /* After a link, ".." leads elsewhere than it seems: "/bin/../include" is in /usr. */
  if (whole[0] == '/' && strstr (whole, "/../") != NULL &&
      !g_file_test (tidy, G_FILE_TEST_EXISTS)) {
    char *real = realpath (whole, NULL);
    if (real != NULL)
      return real;
  }
  return g_steal_pointer (&tidy);
}

static UnitFiles *
get_unit_files (EmberDwarfFunctions *self, Dwarf_Die *unit)
{
  UnitFiles *files = g_hash_table_lookup (self->files, unit->addr);

  if (files == NULL) {
    GArray *listed = ember_line_files_read (unit);

    files = g_malloc0 (sizeof *files + listed->len * sizeof (EmberFileId));
    files->listed = listed;
    g_hash_table_insert (self->files, unit->addr, files);
  }
  return files;
}

EmberFileId
ember_dwarf_functions_get_file (EmberDwarfFunctions *self, Dwarf_Die *unit, guint64 number)
{
  UnitFiles *files = get_unit_files (self, unit);

  if (number >= files->listed->len)
    return EMBER_NONE;

  const EmberLineFile *file = &g_array_index (files->listed, EmberLineFile, number);
  if (files->ids[number] == 0 && file->name != NULL) {
    g_autofree char *path = file->directory == NULL || g_path_is_absolute (file->name)
                                ? g_strdup (file->name)
                                : g_build_filename (file->directory, file->name, NULL);
    g_autofree char *complete = complete_path (ember_die_get_string (unit, DW_AT_comp_dir), path);

    files->ids[number] = ember_sink_add_file (self->sink, complete) + 1;
  }
  return files->ids[number] - 1;
}

const guint8 *
ember_dwarf_functions_find_checksum (EmberDwarfFunctions *self, Dwarf_Die *unit, EmberFileId file)
{
  const GArray *listed = get_unit_files (self, unit)->listed;

  for (guint i = 0; i < listed->len; i++) {
    const guint8 *md5 = g_array_index (listed, EmberLineFile, i).md5;

    if (md5 != NULL && ember_dwarf_functions_get_file (self, unit, i) == file)
      return md5;
  }
  return NULL;
}

/* Not dwarf_decl_file(), which refuses the file 0 of DWARF 5. */
static EmberFileId
get_file (EmberDwarfFunctions *self, Dwarf_Die *die, guint name)
{
  Dwarf_Attribute attribute;
  Dwarf_Word index;
  Dwarf_Die unit;

  if (dwarf_formudata (dwarf_attr_integrate (die, name, &attribute), &index) != 0 ||
      dwarf_cu_info (attribute.cu, NULL, NULL, &unit, NULL, NULL, NULL, NULL) != 0)
    return EMBER_NONE;

  Dwarf_Die *skeleton = g_hash_table_lookup (self->skeletons, unit.addr);
  return ember_dwarf_functions_get_file (self, skeleton != NULL ? skeleton : &unit, index);
}

void
ember_dwarf_functions_add_skeleton (EmberDwarfFunctions *self, const Dwarf_Die *split,
                                    Dwarf_Die *skeleton)
{
  g_hash_table_insert (self->skeletons, split->addr, skeleton);
}

void
ember_dwarf_functions_get_call (EmberDwarfFunctions *self, Dwarf_Die *die, EmberFileId *file,
                                guint32 *line)
{
  *line = ember_die_get_number (die, DW_AT_call_line);
  *file = *line > 0 ? get_file (self, die, DW_AT_call_file) : EMBER_NONE;
}

void
ember_dwarf_functions_add_entry (EmberDwarfFunctions *self, Dwarf_Die *subprogram, guint64 address)
{
  EmberSymbol *symbol = ember_symbol_table_find (self->symbols, address);
  gpointer origin = ember_die_follow (*subprogram, DW_AT_abstract_origin).addr;

  if (symbol != NULL && symbol->start == address &&
      (symbol->exported || !g_hash_table_contains (self->entry_symbols, origin)))
    g_hash_table_insert (self->entry_symbols, origin, symbol);
}

/* In C, the name in the source is the one to show, unless it is internal and has a public alias. */
static char *
name_unscoped (EmberDwarfFunctions *self, Dwarf_Die *origin, const char *name,
               const char *linkage_name, const EmberSymbol *symbol)
{
  gboolean is_static = !dwarf_hasattr_integrate (origin, DW_AT_external);

  if (symbol != NULL && (linkage_name != NULL || name[0] == '_' || (is_static && symbol->exported)))
    return ember_symbol_table_present (self->symbols, symbol->name);
  return ember_symbol_table_present (self->symbols, name);
}

/* GCC gives no linkage name to what is local to a unit. Its symbol has one, unless the function
 * exists only inlined, or the linker folded it into another. */
static char *
name_scoped (EmberDwarfFunctions *self, Dwarf_Die *origin, const char *name, gboolean overloadable,
             const EmberSymbol *symbol)
{
  if (symbol != NULL) {
    g_autofree char *shown = ember_symbol_table_present (self->symbols, symbol->name);
    g_autofree char *bare = g_strndup (name, strcspn (name, "< "));

    if (strstr (shown, bare) != NULL)
      return g_steal_pointer (&shown);
  }
  return ember_speller_spell (self->speller, origin, overloadable);
}

static int
get_language (Dwarf_Die *die, Dwarf_Die *unit)
{
  Dwarf_Die own;
  int language = dwarf_diecu (die, &own, NULL, NULL) != NULL ? dwarf_srclang (&own) : -1;

  /* The units that dwz makes have none. */
  return language >= 0 ? language : dwarf_srclang (unit);
}

static gboolean
is_cplusplus (int language)
{
  /* The numbers are C++17 and C++20, which older headers lack. */
  return language == DW_LANG_C_plus_plus || language == DW_LANG_C_plus_plus_03 ||
         language == DW_LANG_C_plus_plus_11 || language == DW_LANG_C_plus_plus_14 ||
         language == 0x2a || language == 0x2b;
}

static char *
name_function (EmberDwarfFunctions *self, Dwarf_Die *origin, Dwarf_Die *unit)
{
  const char *linkage_name = ember_die_get_linkage_name (origin);

  if (linkage_name != NULL && ember_symbol_is_mangled (linkage_name))
    return ember_demangle (linkage_name);

  const char *name = ember_die_get_string (origin, DW_AT_name);
  const EmberSymbol *symbol = g_hash_table_lookup (self->entry_symbols, origin->addr);
  if (name == NULL || name[0] == '\0')
    return NULL;

  int language = get_language (origin, unit);
  if (language == DW_LANG_Go)
    return g_strdup (name);
  if (language == DW_LANG_Rust || is_cplusplus (language))
    return name_scoped (self, origin, name, is_cplusplus (language), symbol);
  return name_unscoped (self, origin, name, linkage_name, symbol);
}

/* C++ allows a program one function of such a name. Rust's names have lost their hash by now. */
static gboolean
is_unique (Dwarf_Die *origin, Dwarf_Die *unit, const char *name)
{
  return is_cplusplus (get_language (origin, unit)) &&
         dwarf_hasattr_integrate (origin, DW_AT_external) &&
         ember_die_get_linkage_name (origin) != NULL && strstr (name, "(anonymous") == NULL;
}

static EmberFunctionId
add_function (EmberDwarfFunctions *self, Dwarf_Die *origin, Dwarf_Die *unit)
{
  g_autofree char *name = name_function (self, origin, unit);
  Dwarf_Die placed = *origin;
  gpointer known;

  if (name == NULL)
    return EMBER_NONE;

  /* Units may disagree on its file: through links, or by seeing only its declaration. */
  gboolean unique = is_unique (origin, unit, name);
  if (unique && g_hash_table_lookup_extended (self->unique_functions, name, NULL, &known))
    return GPOINTER_TO_UINT (known);

  /* A lambda's operator has no place of its own, but its type has. */
  if (!dwarf_hasattr_integrate (origin, DW_AT_decl_file))
    ember_speller_find_scope (self->speller, origin, &placed);

  EmberFileId file = get_file (self, &placed, DW_AT_decl_file);
  EmberFunctionId function = ember_sink_add_function (
      self->sink, name, file, ember_die_get_number (&placed, DW_AT_decl_line));
  if (unique)
    g_hash_table_insert (self->unique_functions, g_steal_pointer (&name),
                         GUINT_TO_POINTER (function));
  return function;
}

EmberFunctionId
ember_dwarf_functions_get (EmberDwarfFunctions *self, Dwarf_Die *die, Dwarf_Die *unit)
{
  Dwarf_Die origin = ember_die_follow (*die, DW_AT_abstract_origin);
  gpointer function;

  if (!g_hash_table_lookup_extended (self->functions, origin.addr, NULL, &function)) {
    function = GUINT_TO_POINTER (add_function (self, &origin, unit));
    g_hash_table_insert (self->functions, origin.addr, function);
  }
  return GPOINTER_TO_UINT (function);
}
