#include "symbols/dwarf-reader.h"

#include <dwarf.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "binary/debug-sections.h"
#include "binary/sections.h"
#include "symbols/dwarf-checksums.h"
#include "symbols/dwarf-functions.h"
#include "symbols/ranges.h"

/* A function, or a copy of one that was inlined into it. They lie in preorder. */
typedef struct {
  Dwarf_Die die;
  guint32 first_span;
  guint32 n_spans;
  guint32 end; /* the node after its last descendant */
} Node;

typedef struct {
  guint64 start;
  guint64 end;
} Span;

typedef struct {
  Dwarf_Die die;
  guint32 root; /* its node, or EMBER_NONE until an address falls into it */
} Subprogram;

typedef struct {
  Dwarf_Die die;  /* has the line table */
  Dwarf_Die body; /* has the functions: another entry only if the unit is split */
  gboolean whole; /* FALSE if its .dwo file is missing */
  GArray *subprograms;
  EmberRanges ranges; /* values are indices of subprograms */
  /* The linker moves the lines of discarded functions to address 0, and libdw sorts all lines
   * together: below this address, those of live and dead code are mixed. */
  guint64 dead_end;
} Unit;

typedef struct {
  EmberDebugSections *sections;
  Elf *elf;
  Dwarf *dwarf;
} Reader;

struct _EmberDwarf {
  const EmberBinary *file;
  EmberNames *names;
  Reader own;
  Reader shared;
  guint64 code_start;
  EmberDwarfFunctions *functions;

  GArray *unit_offsets;
  EmberRanges unit_ranges; /* values are indices of unit_offsets */
  gboolean scanned_units;
  GHashTable *units; /* by offset */
  GArray *nodes;
  GArray *spans;
};

static gboolean
open_reader (Reader *reader, const EmberBinary *file)
{
  if (file == NULL)
    return FALSE;
  reader->sections = ember_debug_sections_read (file);
  reader->elf = ember_debug_sections_open_elf (reader->sections);
  reader->dwarf = reader->elf != NULL ? dwarf_begin_elf (reader->elf, DWARF_C_READ, NULL) : NULL;
  return reader->dwarf != NULL;
}

static void
close_reader (Reader *reader)
{
  dwarf_end (reader->dwarf);
  elf_end (reader->elf);
  g_clear_pointer (&reader->sections, ember_debug_sections_free);
}

static void
free_unit (gpointer data)
{
  Unit *unit = data;

  g_array_unref (unit->subprograms);
  ember_ranges_clear (&unit->ranges);
  g_free (unit);
}

static void
add_unit_range (EmberDwarf *self, Dwarf_Off offset, guint64 start, guint64 end)
{
  if (start < self->code_start)
    return;
  ember_ranges_add (&self->unit_ranges, start, end, self->unit_offsets->len);
  g_array_append_val (self->unit_offsets, offset);
}

static void
read_address_index (EmberDwarf *self)
{
  Dwarf_Aranges *index;
  gsize n;

  if (dwarf_getaranges (self->own.dwarf, &index, &n) != 0)
    return;
  for (gsize i = 0; i < n; i++) {
    Dwarf_Addr start;
    Dwarf_Word size;
    Dwarf_Off offset;

    if (dwarf_getarangeinfo (dwarf_onearange (index, i), &start, &size, &offset) == 0)
      add_unit_range (self, offset, start, start + size);
  }
  ember_ranges_sort (&self->unit_ranges);
}

/* clang writes no index, and a program may mix its units with GCC's. */
static void
scan_units (EmberDwarf *self)
{
  Dwarf_Addr base, start, end;
  Dwarf_Die die;

  for (Dwarf_CU *unit = NULL;
       dwarf_get_units (self->own.dwarf, unit, &unit, NULL, NULL, &die, NULL) == 0;)
    for (ptrdiff_t at = 0; die.addr && (at = dwarf_ranges (&die, at, &base, &start, &end)) > 0;)
      add_unit_range (self, dwarf_dieoffset (&die), start, end);
  ember_ranges_sort (&self->unit_ranges);
  self->scanned_units = TRUE;
}

EmberDwarf *
ember_dwarf_new (const EmberBinary *file, const EmberBinary *shared_file, guint64 code_start,
                 EmberSymbolTable *symbols, const EmberSink *sink)
{
  Reader own = { 0 };

  if (!open_reader (&own, file)) {
    close_reader (&own);
    return NULL;
  }

  EmberDwarf *self = g_new0 (EmberDwarf, 1);
  self->file = file;
  self->names = sink->names;
  self->own = own;
  if (open_reader (&self->shared, shared_file))
    dwarf_setalt (own.dwarf, self->shared.dwarf);
  self->code_start = MAX (code_start, 2); /* linkers mark discarded code with 0 or 1 */
  self->functions = ember_dwarf_functions_new (symbols, sink);
  self->unit_offsets = g_array_new (FALSE, FALSE, sizeof (Dwarf_Off));
  self->units = g_hash_table_new_full (NULL, NULL, NULL, free_unit);
  self->nodes = g_array_new (FALSE, FALSE, sizeof (Node));
  self->spans = g_array_new (FALSE, FALSE, sizeof (Span));
  read_address_index (self);
  return self;
}

void
ember_dwarf_free (EmberDwarf *self)
{
  ember_dwarf_functions_free (self->functions);
  g_array_unref (self->unit_offsets);
  ember_ranges_clear (&self->unit_ranges);
  g_hash_table_unref (self->units);
  g_array_unref (self->nodes);
  g_array_unref (self->spans);
  close_reader (&self->own);
  close_reader (&self->shared);
  g_free (self);
}

static gboolean
is_special_file (const char *base, const char *directory, const char *name)
{
  g_autofree char *absolute_directory =
      g_build_filename (g_path_is_absolute (directory) ? "" : base, directory, NULL);
  g_autofree char *path =
      g_build_filename (g_path_is_absolute (name) ? "" : absolute_directory, name, NULL);
  struct stat status;

  return stat (path, &status) == 0 && !S_ISREG (status.st_mode);
}

/* libdw opens a .dwo file itself, beside the binary or where it was compiled, and would block on a
 * pipe. It does check that the file belongs to the unit. */
static gboolean
may_open_split_file (EmberDwarf *self, Dwarf_Die *skeleton)
{
  const char *name = ember_die_get_string (skeleton, DW_AT_dwo_name);
  const char *directory = ember_die_get_string (skeleton, DW_AT_comp_dir);
  g_autofree char *real_path = realpath (ember_binary_get_path (self->file), NULL);
  g_autofree char *path = g_strdup (real_path ? real_path : ember_binary_get_path (self->file));
  g_autofree char *beside = g_path_get_dirname (path);
  g_autofree char *package = g_strconcat (path, ".dwp", NULL);

  if (name == NULL)
    name = ember_die_get_string (skeleton, DW_AT_GNU_dwo_name);
  return name != NULL && !is_special_file (beside, "", name) &&
         !is_special_file (beside, directory != NULL ? directory : "", name) &&
         !is_special_file (beside, "", package);
}

static void
find_body (EmberDwarf *self, Unit *unit)
{
  guint8 type = DW_UT_compile;
  Dwarf_Die split;

  dwarf_cu_info (unit->die.cu, NULL, &type, NULL, NULL, NULL, NULL, NULL);
  unit->body = unit->die;
  unit->whole = type != DW_UT_skeleton;
  if (!unit->whole && may_open_split_file (self, &unit->die) &&
      dwarf_cu_info (unit->die.cu, NULL, NULL, NULL, &split, NULL, NULL, NULL) == 0 &&
      split.addr != NULL) {
    unit->body = split;
    unit->whole = TRUE;
  }
}

static void
add_subprogram (EmberDwarf *self, Unit *unit, Dwarf_Die *die)
{
  Dwarf_Addr base, start, end;
  gboolean live = FALSE;

  for (ptrdiff_t at = 0; (at = dwarf_ranges (die, at, &base, &start, &end)) > 0;) {
    if (start < self->code_start) {
      unit->dead_end = MAX (unit->dead_end, end);
      continue;
    }
    if (!live)
      ember_dwarf_functions_add_entry (self->functions, die, start);
    ember_ranges_add (&unit->ranges, start, end, unit->subprograms->len);
    live = TRUE;
  }
  if (live)
    g_array_append_vals (unit->subprograms, &(Subprogram){ *die, EMBER_NONE }, 1);
}

/* Code may be described at any depth: in namespaces, in types, and in other functions. */
static void
find_subprograms (EmberDwarf *self, Unit *unit)
{
  g_autoptr (GArray) pending = g_array_new (FALSE, FALSE, sizeof (Dwarf_Die));

  g_array_append_val (pending, unit->body);
  while (pending->len > 0) {
    Dwarf_Die die = g_array_index (pending, Dwarf_Die, pending->len - 1);

    g_array_set_size (pending, pending->len - 1);
    for (int end = dwarf_child (&die, &die); end == 0; end = dwarf_siblingof (&die, &die))
      switch (dwarf_tag (&die)) {
      case DW_TAG_subprogram:
        if (dwarf_hasattr (&die, DW_AT_declaration))
          break;
        add_subprogram (self, unit, &die);
        G_GNUC_FALLTHROUGH;
      case DW_TAG_namespace:
      case DW_TAG_module:
      case DW_TAG_class_type:
      case DW_TAG_structure_type:
      case DW_TAG_union_type:
      case DW_TAG_enumeration_type:
      case DW_TAG_lexical_block:
        if (dwarf_haschildren (&die) > 0)
          g_array_append_val (pending, die);
        break;
      default:
        break;
      }
  }
  ember_ranges_sort (&unit->ranges);
}

static Unit *
find_unit (EmberDwarf *self, guint64 address)
{
  if (!self->scanned_units && ember_ranges_find (&self->unit_ranges, address) == NULL)
    scan_units (self);

  const EmberRange *range = ember_ranges_find (&self->unit_ranges, address);
  if (range == NULL)
    return NULL;

  Dwarf_Off offset = g_array_index (self->unit_offsets, Dwarf_Off, range->value);
  Unit *unit = g_hash_table_lookup (self->units, GSIZE_TO_POINTER (offset));
  Dwarf_Die die;
  if (unit != NULL || dwarf_offdie (self->own.dwarf, offset, &die) == NULL)
    return unit;

  unit = g_new0 (Unit, 1);
  unit->die = die;
  unit->subprograms = g_array_new (FALSE, FALSE, sizeof (Subprogram));
  g_hash_table_insert (self->units, GSIZE_TO_POINTER (offset), unit);
  find_body (self, unit);
  /* An assembler describes every alias as a function; the symbol table chooses better. */
  if (dwarf_srclang (&unit->body) != DW_LANG_Mips_Assembler)
    find_subprograms (self, unit);
  return unit;
}

static Node *
get_node (EmberDwarf *self, guint32 index)
{
  return &g_array_index (self->nodes, Node, index);
}

static guint32
add_node (EmberDwarf *self, Dwarf_Die *die)
{
  Node node = { *die, self->spans->len, 0, self->nodes->len + 1 };
  Dwarf_Addr base, start, end;

  for (ptrdiff_t at = 0; (at = dwarf_ranges (die, at, &base, &start, &end)) > 0; node.n_spans++)
    g_array_append_vals (self->spans, &(Span){ start, end }, 1);
  g_array_append_val (self->nodes, node);
  return self->nodes->len - 1;
}

/* One entry whose children are being walked. */
typedef struct {
  Dwarf_Die child;
  gboolean has_child;
  guint32 node; /* or EMBER_NONE for a mere block */
} Level;

static void
descend (GArray *levels, Dwarf_Die *die, guint32 node)
{
  Level level = { .node = node };

  level.has_child = dwarf_child (die, &level.child) == 0;
  g_array_append_val (levels, level);
}

static guint32
read_inlined_calls (EmberDwarf *self, Dwarf_Die *subprogram)
{
  g_autoptr (GArray) levels = g_array_new (FALSE, FALSE, sizeof (Level));
  guint32 root = add_node (self, subprogram);

  descend (levels, subprogram, root);
  while (levels->len > 0) {
    Level *level = &g_array_index (levels, Level, levels->len - 1);

    if (!level->has_child) {
      if (level->node != EMBER_NONE)
        get_node (self, level->node)->end = self->nodes->len;
      g_array_set_size (levels, levels->len - 1);
      continue;
    }

    int tag = dwarf_tag (&level->child);
    Dwarf_Die die = level->child;
    level->has_child = dwarf_siblingof (&level->child, &level->child) == 0;
    if (tag == DW_TAG_inlined_subroutine)
      descend (levels, &die, add_node (self, &die));
    else if (tag == DW_TAG_lexical_block || tag == DW_TAG_try_block || tag == DW_TAG_catch_block)
      descend (levels, &die, EMBER_NONE);
  }
  return root;
}

static gboolean
node_holds (EmberDwarf *self, const Node *node, guint64 address)
{
  for (guint32 i = node->first_span; i < node->first_span + node->n_spans; i++) {
    const Span *span = &g_array_index (self->spans, Span, i);

    if (address >= span->start && address < span->end)
      return TRUE;
  }
  return FALSE;
}

static EmberLocation *
last_of (GArray *chain)
{
  return &g_array_index (chain, EmberLocation, chain->len - 1);
}

/* Returns FALSE if it stopped at a function that has no name, as when dwz's file is missing. */
static gboolean
append_inlined_calls (EmberDwarf *self, Unit *unit, guint32 root, guint64 address, GArray *chain)
{
  for (guint32 index = root + 1, end = get_node (self, root)->end; index < end;) {
    Node *node = get_node (self, index);

    if (!node_holds (self, node, address)) {
      index = node->end;
      continue;
    }

    EmberLocation *caller = last_of (chain);
    ember_dwarf_functions_get_call (self->functions, &node->die, &caller->file, &caller->line);

    EmberFunctionId function = ember_dwarf_functions_get (self->functions, &node->die, &unit->body);
    if (function == EMBER_NONE)
      return FALSE;
    ember_chain_append (chain, function);
    end = node->end;
    index++;
  }
  return TRUE;
}

static void
find_line (EmberDwarf *self, Unit *unit, guint64 address, EmberLocation *location)
{
  Dwarf_Line *row = address >= unit->dead_end ? dwarf_getsrc_die (&unit->die, address) : NULL;
  int line;

  if (row != NULL && dwarf_lineno (row, &line) == 0 && line > 0) {
    location->file = ember_dwarf_functions_add_file (self->functions, &unit->die,
                                                     dwarf_linesrc (row, NULL, NULL));
    location->line = (guint32) line;
  }
}

gboolean
ember_dwarf_name (EmberDwarf *self, guint64 address, GArray *chain)
{
  Unit *unit = find_unit (self, address);

  ember_chain_append (chain, EMBER_NONE);
  if (unit == NULL)
    return FALSE;

  const EmberRange *range = ember_ranges_find (&unit->ranges, address);
  if (range != NULL) {
    Subprogram *subprogram = &g_array_index (unit->subprograms, Subprogram, range->value);

    if (subprogram->root == EMBER_NONE)
      subprogram->root = read_inlined_calls (self, &subprogram->die);
    last_of (chain)->function =
        ember_dwarf_functions_get (self->functions, &subprogram->die, &unit->body);
    if (!append_inlined_calls (self, unit, subprogram->root, address, chain))
      return FALSE;
  }
  find_line (self, unit, address, last_of (chain));
  return unit->whole;
}

const guint8 *
ember_dwarf_find_checksum (EmberDwarf *self, guint64 address, const char *path)
{
  Unit *unit = find_unit (self, address);
  Elf_Data *data = ember_elf_read_section (self->own.elf, ".debug_line", NULL);
  Dwarf_Attribute attribute;
  Dwarf_Word start;
  Dwarf_Files *files;
  gsize n_files;

  if (unit == NULL || data == NULL || dwarf_getsrcfiles (&unit->die, &files, &n_files) != 0 ||
      dwarf_formudata (dwarf_attr (&unit->die, DW_AT_stmt_list, &attribute), &start) != 0)
    return NULL;

  EmberFileId wanted = ember_names_add_file (self->names, path);
  for (gsize i = 0; i < n_files; i++)
    if (ember_dwarf_functions_add_file (self->functions, &unit->die,
                                        dwarf_filesrc (files, i, NULL, NULL)) == wanted)
      return ember_line_table_find_checksum (
          (EmberReader){ data->d_buf, data->d_size, start, FALSE }, i);
  return NULL;
}
