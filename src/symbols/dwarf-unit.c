#include "symbols/dwarf-unit.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "binary/finder.h"
#include "symbols/dwarf-spelling.h"

/* To find an entry's sibling, libdw may pass all that lies within it. So each level of nesting
 * reads the levels below it once more. */
#define MAX_NESTING 512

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

static gboolean
is_special_file (const char *base, const char *directory, const char *name)
{
  g_autofree char *absolute_directory =
      g_build_filename (g_path_is_absolute (directory) ? "" : base, directory, NULL);
  g_autofree char *path =
      g_build_filename (g_path_is_absolute (name) ? "" : absolute_directory, name, NULL);
  int fd = ember_open_regular (AT_FDCWD, path, NULL);

  if (fd >= 0)
    close (fd);
  return fd < 0 && access (path, F_OK) == 0;
}

/* libdw opens a .dwo file itself, beside the binary or where it was compiled, and would block on a
 * pipe. It does check that the file belongs to the unit. */
static gboolean
may_open_split_file (const char *file, Dwarf_Die *skeleton)
{
  const char *name = ember_die_get_string (skeleton, DW_AT_dwo_name);
  const char *directory = ember_die_get_string (skeleton, DW_AT_comp_dir);
  g_autofree char *real_path = realpath (file, NULL);
  const char *path = real_path != NULL ? real_path : file;
  g_autofree char *beside = g_path_get_dirname (path);
  g_autofree char *package = g_strconcat (path, ".dwp", NULL);

  if (name == NULL)
    name = ember_die_get_string (skeleton, DW_AT_GNU_dwo_name);
  return name != NULL && !is_special_file (beside, "", name) &&
         !is_special_file (beside, directory != NULL ? directory : "", name) &&
         !is_special_file (beside, "", package);
}

/* No tool gives a .dwo file such a link, and libdw would follow it to anything. */
static gboolean
links_to_shared_file (Dwarf_Die *split)
{
  const char *path;
  const void *build_id;

  return dwelf_dwarf_gnu_debugaltlink (dwarf_cu_getdwarf (split->cu), &path, &build_id) != 0;
}

static void
find_body (EmberUnitIndex *unit, const char *path)
{
  guint8 type = DW_UT_compile;
  Dwarf_Die split;

  dwarf_cu_info (unit->die.cu, NULL, &type, NULL, NULL, NULL, NULL, NULL);
  unit->body = unit->die;
  unit->whole = type != DW_UT_skeleton;
  if (!unit->whole && may_open_split_file (path, &unit->die) &&
      dwarf_cu_info (unit->die.cu, NULL, NULL, NULL, &split, NULL, NULL, NULL) == 0 &&
      split.addr != NULL && !links_to_shared_file (&split)) {
    unit->body = split;
    unit->whole = TRUE;
  }
}

static void
add_subprogram (EmberUnitIndex *unit, Dwarf_Die *die, guint64 code_start)
{
  guint32 index = unit->subprograms->len;
  Dwarf_Addr base, start, end;

  for (ptrdiff_t at = 0; (at = dwarf_ranges (die, at, &base, &start, &end)) > 0;) {
    if (start < code_start)
      continue;
    if (unit->subprograms->len == index)
      g_array_append_vals (unit->subprograms, &(EmberSubprogram){ *die, start, EMBER_NONE }, 1);
    ember_ranges_add (&unit->ranges, start, end, index);
  }
}

typedef struct {
  Dwarf_Die die;
  guint depth;
} Scope;

/* Code may be described at any depth: in namespaces, in types, and in other functions. */
static void
find_subprograms (EmberUnitIndex *unit, guint64 code_start)
{
  g_autoptr (GArray) pending = g_array_new (FALSE, FALSE, sizeof (Scope));

  g_array_append_vals (pending, &(Scope){ unit->body, 0 }, 1);
  while (pending->len > 0) {
    Scope scope = g_array_index (pending, Scope, pending->len - 1);
    Dwarf_Die die = scope.die;

    g_array_set_size (pending, pending->len - 1);
    for (int end = dwarf_child (&die, &die); end == 0; end = dwarf_siblingof (&die, &die))
      switch (dwarf_tag (&die)) {
      case DW_TAG_subprogram:
        if (dwarf_hasattr (&die, DW_AT_declaration))
          break;
        add_subprogram (unit, &die, code_start);
        G_GNUC_FALLTHROUGH;
      case DW_TAG_namespace:
      case DW_TAG_module:
      case DW_TAG_class_type:
      case DW_TAG_structure_type:
      case DW_TAG_union_type:
      case DW_TAG_enumeration_type:
      case DW_TAG_lexical_block:
        if (dwarf_haschildren (&die) > 0 && scope.depth < MAX_NESTING)
          g_array_append_vals (pending, &(Scope){ die, scope.depth + 1 }, 1);
        break;
      default:
        break;
      }
  }
  ember_ranges_sort (&unit->ranges);
}

EmberUnitIndex *
ember_unit_index_new (Dwarf_Die *die, const char *path, guint64 code_start)
{
  EmberUnitIndex *unit = g_new0 (EmberUnitIndex, 1);

  unit->die = *die;
  unit->subprograms = g_array_new (FALSE, FALSE, sizeof (EmberSubprogram));
  unit->nodes = g_array_new (FALSE, FALSE, sizeof (Node));
  unit->spans = g_array_new (FALSE, FALSE, sizeof (Span));
  unit->lines = ember_line_rows_read (die, code_start);
  find_body (unit, path);
  /* An assembler describes every alias as a function; the symbol table chooses better. */
  if (dwarf_srclang (&unit->body) != DW_LANG_Mips_Assembler)
    find_subprograms (unit, code_start);
  return unit;
}

void
ember_unit_index_free (EmberUnitIndex *unit)
{
  g_array_unref (unit->subprograms);
  g_array_unref (unit->nodes);
  g_array_unref (unit->spans);
  ember_line_rows_free (unit->lines);
  ember_ranges_clear (&unit->ranges);
  g_free (unit);
}

static Node *
get_node (EmberUnitIndex *unit, guint32 index)
{
  return &g_array_index (unit->nodes, Node, index);
}

static guint32
add_node (EmberUnitIndex *unit, Dwarf_Die *die)
{
  Node node = { *die, unit->spans->len, 0, unit->nodes->len + 1 };
  Dwarf_Addr base, start, end;

  for (ptrdiff_t at = 0; (at = dwarf_ranges (die, at, &base, &start, &end)) > 0; node.n_spans++)
    g_array_append_vals (unit->spans, &(Span){ start, end }, 1);
  g_array_append_val (unit->nodes, node);
  return unit->nodes->len - 1;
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

  level.has_child = levels->len < MAX_NESTING && dwarf_child (die, &level.child) == 0;
  g_array_append_val (levels, level);
}

static guint32
read_inlined_calls (EmberUnitIndex *unit, Dwarf_Die *subprogram)
{
  g_autoptr (GArray) levels = g_array_new (FALSE, FALSE, sizeof (Level));
  guint32 root = add_node (unit, subprogram);

  descend (levels, subprogram, root);
  while (levels->len > 0) {
    Level *level = &g_array_index (levels, Level, levels->len - 1);

    if (!level->has_child) {
      if (level->node != EMBER_NONE)
        get_node (unit, level->node)->end = unit->nodes->len;
      g_array_set_size (levels, levels->len - 1);
      continue;
    }

    int tag = dwarf_tag (&level->child);
    Dwarf_Die die = level->child;
    level->has_child = dwarf_siblingof (&level->child, &level->child) == 0;
    if (tag == DW_TAG_inlined_subroutine)
      descend (levels, &die, add_node (unit, &die));
    else if (tag == DW_TAG_lexical_block || tag == DW_TAG_try_block || tag == DW_TAG_catch_block)
      descend (levels, &die, EMBER_NONE);
  }
  return root;
}

static gboolean
node_holds (EmberUnitIndex *unit, const Node *node, guint64 address)
{
  for (guint32 i = node->first_span; i < node->first_span + node->n_spans; i++) {
    const Span *span = &g_array_index (unit->spans, Span, i);

    if (address >= span->start && address < span->end)
      return TRUE;
  }
  return FALSE;
}

EmberSubprogram *
ember_unit_index_find (EmberUnitIndex *unit, guint64 address)
{
  const EmberRange *range = ember_ranges_find (&unit->ranges, address);

  if (range == NULL)
    return NULL;

  EmberSubprogram *subprogram = &g_array_index (unit->subprograms, EmberSubprogram, range->value);
  if (subprogram->root == EMBER_NONE)
    subprogram->root = read_inlined_calls (unit, &subprogram->die);
  return subprogram;
}

Dwarf_Die *
ember_unit_index_descend (EmberUnitIndex *unit, guint32 *node, guint64 address)
{
  for (guint32 index = *node + 1; index < get_node (unit, *node)->end;
       index = get_node (unit, index)->end)
    if (node_holds (unit, get_node (unit, index), address)) {
      *node = index;
      return &get_node (unit, index)->die;
    }
  return NULL;
}
