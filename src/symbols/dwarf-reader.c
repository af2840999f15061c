#include "symbols/dwarf-reader.h"

#include <dwarf.h>

#include "binary/debug-sections.h"
#include "binary/parallel.h"
#include "symbols/dwarf-functions.h"
#include "symbols/dwarf-unit.h"

/* Of units to be read: below this, another thread and its handle gain nothing. */
#define BYTES_PER_LANE ((guint64) 4 << 20)
#define MAX_LANES 16

enum {
  OWN_FILE,
  SHARED_FILE,
  N_FILES
};

/* libdw's handles, which serve one thread at a time. All lanes have the same bytes, so an entry has
 * the same address in each. */
typedef struct {
  Elf *elf[N_FILES];
  Dwarf *dwarf[N_FILES];
} Lane;

struct _EmberDwarf {
  const EmberBinary *file;
  EmberNames *names;
  EmberDebugSections *sections[N_FILES];
  Lane lanes[MAX_LANES];
  guint n_lanes;
  guint64 code_start;
  EmberDwarfFunctions *functions;

  GArray *unit_offsets;
  EmberRanges unit_ranges; /* values are indices of unit_offsets */
  gboolean scanned_units;
  GHashTable *units; /* by offset */
};

static void
close_lane (Lane *lane)
{
  for (guint i = 0; i < N_FILES; i++) {
    g_clear_pointer (&lane->dwarf[i], dwarf_end);
    g_clear_pointer (&lane->elf[i], elf_end);
  }
}

static gboolean
add_lane (EmberDwarf *self)
{
  Lane *lane = &self->lanes[self->n_lanes];

  for (guint i = 0; i < N_FILES; i++) {
    lane->elf[i] =
        self->sections[i] != NULL ? ember_debug_sections_open_elf (self->sections[i]) : NULL;
    if (lane->elf[i] != NULL)
      lane->dwarf[i] = dwarf_begin_elf (lane->elf[i], DWARF_C_READ, NULL);
  }
  if (lane->dwarf[OWN_FILE] == NULL) {
    close_lane (lane);
    return FALSE;
  }
  if (lane->dwarf[SHARED_FILE] != NULL)
    dwarf_setalt (lane->dwarf[OWN_FILE], lane->dwarf[SHARED_FILE]);
  self->n_lanes++;
  return TRUE;
}

static Dwarf *
get_dwarf (const EmberDwarf *self)
{
  return self->lanes[0].dwarf[OWN_FILE];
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

  if (dwarf_getaranges (get_dwarf (self), &index, &n) != 0)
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
       dwarf_get_units (get_dwarf (self), unit, &unit, NULL, NULL, &die, NULL) == 0;)
    for (ptrdiff_t at = 0; die.addr && (at = dwarf_ranges (&die, at, &base, &start, &end)) > 0;)
      add_unit_range (self, dwarf_dieoffset (&die), start, end);
  ember_ranges_sort (&self->unit_ranges);
  self->scanned_units = TRUE;
}

EmberDwarf *
ember_dwarf_new (const EmberBinary *file, const EmberBinary *shared_file, guint64 code_start,
                 EmberSymbolTable *symbols, const EmberSink *sink)
{
  EmberDwarf *self = g_new0 (EmberDwarf, 1);

  self->file = file;
  self->names = sink->names;
  self->sections[OWN_FILE] = ember_debug_sections_read (file);
  if (shared_file != NULL)
    self->sections[SHARED_FILE] = ember_debug_sections_read (shared_file);
  self->code_start = MAX (code_start, 2); /* linkers mark discarded code with 0 or 1 */
  self->functions = ember_dwarf_functions_new (symbols, sink);
  self->unit_offsets = g_array_new (FALSE, FALSE, sizeof (Dwarf_Off));
  self->units = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) ember_unit_index_free);
  if (!add_lane (self)) {
    ember_dwarf_free (self);
    return NULL;
  }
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
  for (guint i = 0; i < self->n_lanes; i++)
    close_lane (&self->lanes[i]);
  for (guint i = 0; i < N_FILES; i++)
    g_clear_pointer (&self->sections[i], ember_debug_sections_free);
  g_free (self);
}

/* Of the unit's entry, which is never 0; or 0. */
static Dwarf_Off
find_unit_offset (EmberDwarf *self, guint64 address)
{
  const EmberRange *range = ember_ranges_find (&self->unit_ranges, address);

  if (range == NULL && !self->scanned_units) {
    scan_units (self);
    range = ember_ranges_find (&self->unit_ranges, address);
  }
  return range != NULL ? g_array_index (self->unit_offsets, Dwarf_Off, range->value) : 0;
}

static EmberUnitIndex *
read_unit (const EmberDwarf *self, const Lane *lane, Dwarf_Off offset)
{
  Dwarf_Die die;

  if (dwarf_offdie (lane->dwarf[OWN_FILE], offset, &die) == NULL)
    return NULL;
  return ember_unit_index_new (&die, ember_binary_get_path (self->file), self->code_start);
}

typedef struct {
  Dwarf_Off offset;
  guint64 size;
  GArray *addresses;
  EmberUnitIndex *unit; /* once it is read */
} Wanted;

typedef struct {
  const EmberDwarf *dwarf;
  GPtrArray *wanted;
  gint next;
  GCancellable *cancellable;
} Reading;

static void
free_wanted (gpointer data)
{
  g_array_unref (((Wanted *) data)->addresses);
  g_free (data);
}

/* A split unit is as large as its own file, which is not opened for this. */
static guint64
estimate_size (const EmberDwarf *self, Dwarf_Off offset)
{
  guint8 type = DW_UT_compile;
  Dwarf_Off end;
  Dwarf_Die die;

  if (dwarf_offdie (get_dwarf (self), offset, &die) == NULL ||
      dwarf_nextcu (get_dwarf (self), offset - dwarf_cuoffset (&die), &end, NULL, NULL, NULL,
                    NULL) != 0)
    return 0;
  dwarf_cu_info (die.cu, NULL, &type, NULL, NULL, NULL, NULL, NULL);
  return type == DW_UT_skeleton ? BYTES_PER_LANE / 8 : end - offset;
}

static int
compare_sizes (gconstpointer left, gconstpointer right)
{
  const Wanted *a = *(Wanted *const *) left, *b = *(Wanted *const *) right;

  return (a->size < b->size) - (a->size > b->size);
}

static GPtrArray *
list_unread_units (EmberDwarf *self, const guint64 *addresses, gsize n)
{
  g_autoptr (GHashTable) by_offset = g_hash_table_new (NULL, NULL);
  GPtrArray *list = g_ptr_array_new_with_free_func (free_wanted);

  for (gsize i = 0; i < n; i++) {
    Dwarf_Off offset = find_unit_offset (self, addresses[i]);
    Wanted *wanted = g_hash_table_lookup (by_offset, GSIZE_TO_POINTER (offset));

    if (offset == 0 || g_hash_table_contains (self->units, GSIZE_TO_POINTER (offset)))
      continue;
    if (wanted == NULL) {
      wanted = g_new (Wanted, 1);
      *wanted = (Wanted){ offset, estimate_size (self, offset),
                          g_array_new (FALSE, FALSE, sizeof (guint64)), NULL };
      g_hash_table_insert (by_offset, GSIZE_TO_POINTER (offset), wanted);
      g_ptr_array_add (list, wanted);
    }
    g_array_append_val (wanted->addresses, addresses[i]);
  }
  g_ptr_array_sort (list, compare_sizes);
  return list;
}

static void
read_in_lane (guint lane, gpointer data)
{
  Reading *reading = data;

  for (guint i; (i = (guint) g_atomic_int_add (&reading->next, 1)) < reading->wanted->len &&
                !g_cancellable_is_cancelled (reading->cancellable);) {
    Wanted *wanted = reading->wanted->pdata[i];

    wanted->unit = read_unit (reading->dwarf, &reading->dwarf->lanes[lane], wanted->offset);
    for (guint k = 0; wanted->unit != NULL && k < wanted->addresses->len; k++)
      ember_unit_index_find (wanted->unit, g_array_index (wanted->addresses, guint64, k));
  }
}

static gboolean
can_add_lanes (const EmberDwarf *self)
{
  for (guint i = 0; i < N_FILES; i++)
    if (self->sections[i] != NULL && !ember_debug_sections_are_shared (self->sections[i]))
      return FALSE;
  return TRUE;
}

void
ember_dwarf_read_ahead (EmberDwarf *self, const guint64 *addresses, gsize n,
                        GCancellable *cancellable)
{
  g_autoptr (GPtrArray) list = list_unread_units (self, addresses, n);
  Reading reading = { self, list, 0, cancellable };
  guint64 size = 0;

  for (guint i = 0; i < list->len; i++)
    size += ((const Wanted *) list->pdata[i])->size;

  guint n_lanes = MIN (MIN (list->len, MAX_LANES), g_get_num_processors ());
  n_lanes = can_add_lanes (self) ? (guint) MIN (n_lanes, 1 + size / BYTES_PER_LANE) : 1;
  while (self->n_lanes < n_lanes && add_lane (self))
    continue;
  ember_run_in_parallel (MIN (n_lanes, self->n_lanes), MAX_LANES, read_in_lane, &reading);

  for (guint i = 0; i < list->len; i++) {
    const Wanted *wanted = list->pdata[i];

    if (wanted->unit != NULL)
      g_hash_table_insert (self->units, GSIZE_TO_POINTER (wanted->offset), wanted->unit);
  }
}

static void
introduce (EmberDwarf *self, EmberUnitIndex *unit)
{
  if (unit->body.addr != unit->die.addr)
    ember_dwarf_functions_add_skeleton (self->functions, &unit->body, &unit->die);
  for (guint i = 0; i < unit->subprograms->len; i++) {
    EmberSubprogram *subprogram = &g_array_index (unit->subprograms, EmberSubprogram, i);

    ember_dwarf_functions_add_entry (self->functions, &subprogram->die, subprogram->entry);
  }
  unit->is_introduced = TRUE;
}

static EmberUnitIndex *
find_unit (EmberDwarf *self, guint64 address)
{
  Dwarf_Off offset = find_unit_offset (self, address);
  EmberUnitIndex *unit = g_hash_table_lookup (self->units, GSIZE_TO_POINTER (offset));

  if (unit == NULL) {
    if (offset == 0 || (unit = read_unit (self, &self->lanes[0], offset)) == NULL)
      return NULL;
    g_hash_table_insert (self->units, GSIZE_TO_POINTER (offset), unit);
  }
  if (!unit->is_introduced)
    introduce (self, unit);
  return unit;
}

static EmberLocation *
last_of (GArray *chain)
{
  return &g_array_index (chain, EmberLocation, chain->len - 1);
}

/* Returns FALSE if it stopped at a function that has no name, as when dwz's file is missing. */
static gboolean
append_inlined_calls (EmberDwarf *self, EmberUnitIndex *unit, guint32 node, guint64 address,
                      GArray *chain)
{
  for (Dwarf_Die *call; (call = ember_unit_index_descend (unit, &node, address)) != NULL;) {
    EmberLocation *caller = last_of (chain);

    ember_dwarf_functions_get_call (self->functions, call, &caller->file, &caller->line);

    EmberFunctionId function = ember_dwarf_functions_get (self->functions, call, &unit->body);
    if (function == EMBER_NONE)
      return FALSE;
    ember_chain_append (chain, function);
  }
  return TRUE;
}

gboolean
ember_dwarf_name (EmberDwarf *self, guint64 address, GArray *chain)
{
  EmberUnitIndex *unit = find_unit (self, address);

  ember_chain_append (chain, EMBER_NONE);
  if (unit == NULL)
    return FALSE;

  EmberSubprogram *subprogram = ember_unit_index_find (unit, address);
  if (subprogram != NULL) {
    last_of (chain)->function =
        ember_dwarf_functions_get (self->functions, &subprogram->die, &unit->body);
    if (!append_inlined_calls (self, unit, subprogram->root, address, chain))
      return FALSE;
  }

  const EmberLineRow *row = ember_line_rows_find (unit->lines, address);
  if (row != NULL && row->line > 0 && row->line <= G_MAXINT32) {
    last_of (chain)->file = ember_dwarf_functions_get_file (self->functions, &unit->die, row->file);
    last_of (chain)->line = row->line;
  }
  return unit->whole;
}

const guint8 *
ember_dwarf_find_checksum (EmberDwarf *self, guint64 address, const char *path)
{
  EmberUnitIndex *unit = find_unit (self, address);

  if (unit == NULL)
    return NULL;
  return ember_dwarf_functions_find_checksum (self->functions, &unit->die,
                                              ember_names_add_file (self->names, path));
}
