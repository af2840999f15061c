#include "symbols/binary-namer.h"

#include "binary/sections.h"
#include "symbols/dwarf-reader.h"
#include "symbols/eh-frame.h"
#include "symbols/go-table.h"
#include "symbols/plt.h"
#include "symbols/reader.h"
#include "symbols/symbol-table.h"

#define X86_JUMP 0xe9

enum {
  SECTION_CODE,
  SECTION_PLT
};

struct _EmberBinaryNamer {
  EmberBinaryFiles files;
  EmberSink sink;
  EmberNaming naming;
  Elf *elf;
  Elf *debug_elf;
  EmberRanges sections; /* of code */
  EmberSymbolTable *symbols;
  EmberGoTable *go;

  /* Made on first need. */
  EmberDwarf *dwarf;
  gboolean dwarf_tried;
  EmberPlt *plt;
  EmberRanges unwind_entries;
  const char *label; /* for stand-ins; set together with the unwind entries */
};

void
ember_binary_files_clear (EmberBinaryFiles *files)
{
  g_clear_pointer (&files->binary, ember_binary_unref);
  g_clear_pointer (&files->debug_file, ember_binary_unref);
  g_clear_pointer (&files->shared_debug_file, ember_binary_unref);
}

static Elf *
hold_file (EmberBinary *file)
{
  return file != NULL ? ember_binary_open_elf (ember_binary_ref (file)) : NULL;
}

static void
read_code_sections (Elf *elf, EmberRanges *sections)
{
  GElf_Shdr header;
  const char *name;

  for (Elf_Scn *section = NULL; (section = ember_elf_next_section (elf, section, &header, &name));)
    if ((header.sh_flags & SHF_EXECINSTR) != 0)
      ember_ranges_add (sections, header.sh_addr, header.sh_addr + header.sh_size,
                        ember_section_is_plt (name) ? SECTION_PLT : SECTION_CODE);
  ember_ranges_sort (sections);
}

EmberBinaryNamer *
ember_binary_namer_new (const EmberBinaryFiles *files, const EmberSink *sink)
{
  EmberBinaryNamer *namer = g_new0 (EmberBinaryNamer, 1);

  namer->files = *files;
  namer->sink = *sink;
  namer->elf = hold_file (files->binary);
  namer->debug_elf = hold_file (files->debug_file);
  if (files->shared_debug_file != NULL)
    ember_binary_ref (files->shared_debug_file);
  read_code_sections (namer->debug_elf != NULL ? namer->debug_elf : namer->elf, &namer->sections);
  namer->symbols = ember_symbol_table_new (namer->elf, namer->debug_elf);
  namer->go = ember_go_table_new (namer->elf, &namer->sink);
  namer->naming =
      ember_symbol_table_is_full (namer->symbols) ? EMBER_NAMING_SYMBOLS : EMBER_NAMING_STRIPPED;
  return namer;
}

void
ember_binary_namer_free (EmberBinaryNamer *namer)
{
  g_clear_pointer (&namer->dwarf, ember_dwarf_free);
  g_clear_pointer (&namer->go, ember_go_table_free);
  g_clear_pointer (&namer->plt, ember_plt_free);
  ember_symbol_table_free (namer->symbols);
  ember_ranges_clear (&namer->sections);
  ember_ranges_clear (&namer->unwind_entries);
  elf_end (namer->elf);
  elf_end (namer->debug_elf);
  ember_binary_files_clear (&namer->files);
  g_free (namer);
}

static gboolean
is_overwritten (const EmberBinary *file)
{
  return file != NULL && ember_binary_is_overwritten (file);
}

gboolean
ember_binary_namer_is_stale (const EmberBinaryNamer *namer)
{
  return is_overwritten (namer->files.binary) || is_overwritten (namer->files.debug_file) ||
         is_overwritten (namer->files.shared_debug_file);
}

EmberNaming
ember_binary_namer_get_naming (const EmberBinaryNamer *namer)
{
  return namer->naming;
}

static EmberPlt *
get_plt (EmberBinaryNamer *namer)
{
  if (namer->plt == NULL)
    namer->plt = ember_plt_new (namer->elf, namer->symbols);
  return namer->plt;
}

static gboolean
name_stub (EmberBinaryNamer *namer, guint64 address, GArray *chain)
{
  const char *target = ember_plt_find (get_plt (namer), address);

  if (target == NULL)
    return FALSE;

  g_autofree char *shown = ember_symbol_table_present (namer->symbols, target);
  g_autofree char *name = g_strconcat (shown, "@plt", NULL);
  ember_chain_append (chain, ember_sink_add_function (&namer->sink, name, EMBER_NONE, 0));
  return TRUE;
}

/* "liblzma.so.5" for the file "liblzma.so.5.4.1": the name that programs link to. */
static const char *
choose_label (Elf *elf, const char *file_name)
{
  GElf_Shdr header;
  GElf_Dyn entry;
  Elf_Data *dynamic = ember_elf_read_section (elf, ".dynamic", &header);

  for (int i = 0; gelf_getdyn (dynamic, i, &entry) != NULL; i++) {
    const char *soname =
        entry.d_tag == DT_SONAME ? elf_strptr (elf, header.sh_link, entry.d_un.d_val) : NULL;

    if (soname != NULL && soname[0] != '\0' && g_str_has_prefix (file_name, soname))
      return soname;
  }
  return file_name;
}

/* The vDSO's exported functions are often a single jump to the unnamed code that does their work.
 * It is small enough to search. */
static EmberSymbol *
find_vdso_entry (EmberBinaryNamer *namer, guint64 target)
{
  const EmberBinary *binary = namer->files.binary;

  if (binary == NULL || strcmp (ember_binary_get_path (binary), "[vdso]") != 0 ||
      ember_binary_get_machine (binary) != EM_X86_64)
    return NULL;

  for (guint32 i = 0; i < namer->unwind_entries.len; i++) {
    const EmberRange *entry = &namer->unwind_entries.items[i];
    guint8 bytes[5];
    EmberReader jump = { .bytes = bytes };
    guint64 offset;

    /* It may have an "endbr64" before it. */
    if (entry->end - entry->start > 4 + sizeof bytes ||
        !ember_binary_address_to_offset (binary, entry->end - sizeof bytes, &offset))
      continue;
    jump.size = ember_binary_read (binary, offset, bytes, sizeof bytes);
    if (ember_reader_take (&jump, 1) == X86_JUMP &&
        entry->end + ember_extend_sign (ember_reader_take (&jump, 4), 32) == target)
      return ember_symbol_table_find (namer->symbols, entry->start);
  }
  return NULL;
}

/* Code with neither a symbol nor an unwind entry is one function up to the next that has one. */
static guint64
find_gap_start (const EmberBinaryNamer *namer, guint64 address)
{
  const EmberRange *section = ember_ranges_find (&namer->sections, address);
  const EmberRange *before = ember_ranges_find_before (&namer->unwind_entries, address);
  guint64 start = ember_symbol_table_find_end_before (namer->symbols, address);

  if (section == NULL)
    return address;
  return MAX (MAX (start, section->start), before != NULL ? before->end : 0);
}

static void
read_unwind_entries (EmberBinaryNamer *namer)
{
  if (namer->label == NULL) {
    namer->label = choose_label (namer->elf, namer->sink.module_name);
    ember_eh_frame_read_functions (namer->elf, &namer->unwind_entries);
  }
}

static EmberFunctionId
find_function (EmberBinaryNamer *namer, guint64 address)
{
  EmberSymbol *symbol = ember_symbol_table_find (namer->symbols, address);

  if (symbol != NULL)
    return ember_symbol_table_get_function (namer->symbols, symbol, &namer->sink);

  read_unwind_entries (namer);

  /* A symbol without a size reaches no further than its unwind entry. Where there is none, it
   * reaches to the next symbol, but only if no symbols were stripped from between. */
  const EmberRange *entry = ember_ranges_find (&namer->unwind_entries, address);
  guint64 start = entry != NULL ? entry->start : find_gap_start (namer, address);
  symbol = ember_symbol_table_find_label (namer->symbols, address);
  if (symbol != NULL &&
      (symbol->start < start || (entry == NULL && !ember_symbol_table_is_full (namer->symbols))))
    symbol = NULL;
  if (symbol == NULL)
    symbol = find_vdso_entry (namer, start);

  if (symbol != NULL)
    return ember_symbol_table_get_function (namer->symbols, symbol, &namer->sink);
  return ember_sink_add_stand_in (&namer->sink, namer->label, start);
}

static EmberDwarf *
get_dwarf (EmberBinaryNamer *namer)
{
  const EmberBinaryFiles *files = &namer->files;
  gboolean separate = files->debug_file != NULL;

  if (!namer->dwarf_tried && ember_elf_has_dwarf (separate ? namer->debug_elf : namer->elf))
    namer->dwarf =
        ember_dwarf_new (separate ? files->debug_file : files->binary, files->shared_debug_file,
                         namer->sections.items[0].start, namer->symbols, &namer->sink);
  namer->dwarf_tried = TRUE;
  return namer->dwarf;
}

void
ember_binary_namer_name_address (EmberBinaryNamer *namer, guint64 address, GArray *chain)
{
  const EmberRange *section = ember_ranges_find (&namer->sections, address);

  if (section != NULL && section->value == SECTION_PLT && name_stub (namer, address, chain))
    return;
  if (namer->go != NULL && ember_go_table_name (namer->go, address, chain)) {
    namer->naming = EMBER_NAMING_DEBUG_INFO;
    return;
  }

  if (section == NULL || section->value == SECTION_PLT || get_dwarf (namer) == NULL)
    ember_chain_append (chain, EMBER_NONE);
  else if (ember_dwarf_name (namer->dwarf, address, chain))
    namer->naming = EMBER_NAMING_DEBUG_INFO;

  EmberLocation *outermost = &g_array_index (chain, EmberLocation, 0);
  if (outermost->function == EMBER_NONE)
    outermost->function = find_function (namer, address);
}

/* objcopy leaves a debug file the addresses of its binary's segments, but not their offsets. Those
 * of code follow from how linkers lay out a file: each segment at the first offset after the last
 * that agrees with its address, modulo its alignment. */
static gboolean
offset_to_address_without_binary (Elf *debug_elf, guint64 offset, guint64 *address)
{
  GElf_Phdr segment;
  guint64 end = 0;

  for (int i = 0; gelf_getphdr (debug_elf, i, &segment) != NULL; i++) {
    if (segment.p_type != PT_LOAD)
      continue;
    if ((segment.p_flags & PF_W) != 0)
      break;

    guint64 start = segment.p_filesz == segment.p_memsz && (segment.p_flags & PF_X) != 0
                        ? segment.p_offset
                        : end + (segment.p_vaddr - end) % MAX (segment.p_align, 1);
    end = start + segment.p_memsz;
    if ((segment.p_flags & PF_X) != 0 && offset >= start && offset < end) {
      *address = offset - start + segment.p_vaddr;
      return TRUE;
    }
  }
  return FALSE;
}

gboolean
ember_binary_namer_offset_to_address (const EmberBinaryNamer *namer, guint64 offset,
                                      guint64 *address)
{
  return namer->files.binary != NULL
             ? ember_binary_offset_to_address (namer->files.binary, offset, address)
             : offset_to_address_without_binary (namer->debug_elf, offset, address);
}

void
ember_binary_namer_load (EmberBinaryNamer *namer)
{
  if (namer->go == NULL && namer->sections.len > 0)
    get_dwarf (namer);
  if (!ember_symbol_table_is_full (namer->symbols))
    read_unwind_entries (namer);
}

void
ember_binary_namer_read_ahead (EmberBinaryNamer *namer, const guint64 *offsets, gsize n,
                               GCancellable *cancellable)
{
  g_autofree guint64 *addresses = g_new (guint64, n);
  gsize n_in_code = 0;

  /* Go's own table names nearly all of such a program. */
  for (gsize i = 0; i < n && namer->go == NULL; i++) {
    const EmberRange *section =
        ember_binary_namer_offset_to_address (namer, offsets[i], &addresses[n_in_code])
            ? ember_ranges_find (&namer->sections, addresses[n_in_code])
            : NULL;

    n_in_code += section != NULL && section->value == SECTION_CODE;
  }
  if (n_in_code > 0 && get_dwarf (namer) != NULL)
    ember_dwarf_read_ahead (namer->dwarf, addresses, n_in_code, cancellable);
}

void
ember_binary_namer_name_offset (EmberBinaryNamer *namer, guint64 offset, GArray *chain)
{
  guint64 address;

  if (ember_binary_namer_offset_to_address (namer, offset, &address))
    ember_binary_namer_name_address (namer, address, chain);
  else
    ember_chain_append (chain,
                        ember_sink_add_stand_in (&namer->sink, namer->sink.module_name, offset));
}

const EmberBinaryFiles *
ember_binary_namer_get_files (const EmberBinaryNamer *namer)
{
  return &namer->files;
}

/* For code that has no symbol with a size. */
static EmberRange
find_unsized_extent (EmberBinaryNamer *namer, const EmberRange *section, guint64 address)
{
  const EmberSymbol *label = ember_symbol_table_find_label (namer->symbols, address);
  EmberRange extent = { 0 };

  read_unwind_entries (namer);

  const EmberRange *entry = ember_ranges_find (&namer->unwind_entries, address);
  if (entry != NULL)
    return *entry;
  extent.start = MAX (find_gap_start (namer, address), label != NULL ? label->start : 0);
  extent.end = MIN (ember_ranges_find_start_after (&namer->unwind_entries, address),
                    ember_symbol_table_find_start_after (namer->symbols, address));
  extent.end = MIN (extent.end, section->end);
  return extent;
}

gboolean
ember_binary_namer_find_extent (EmberBinaryNamer *namer, guint64 address, guint64 *start,
                                guint64 *end)
{
  const EmberRange *section = ember_ranges_find (&namer->sections, address);
  const EmberSymbol *symbol = ember_symbol_table_find (namer->symbols, address);

  if (section == NULL)
    return FALSE;

  const EmberRange *stub =
      section->value == SECTION_PLT ? ember_plt_find_stub (get_plt (namer), address) : NULL;
  EmberRange extent = { 0 };
  if (stub != NULL)
    extent = *stub;
  else if (symbol != NULL)
    extent = (EmberRange){ .start = symbol->start, .end = symbol->start + symbol->size };
  else if (namer->go == NULL ||
           !ember_go_table_find_extent (namer->go, address, &extent.start, &extent.end))
    extent = find_unsized_extent (namer, section, address);

  *start = extent.start;
  *end = extent.end;
  return extent.start <= address && address < extent.end;
}

EmberFunctionId
ember_binary_namer_name_target (EmberBinaryNamer *namer, guint64 address)
{
  const EmberRange *section = ember_ranges_find (&namer->sections, address);
  g_autoptr (GArray) chain = g_array_new (FALSE, FALSE, sizeof (EmberLocation));

  if ((section != NULL && section->value == SECTION_PLT && name_stub (namer, address, chain)) ||
      (namer->go != NULL && ember_go_table_name (namer->go, address, chain)))
    return g_array_index (chain, EmberLocation, 0).function;
  return find_function (namer, address);
}

EmberFunctionId
ember_binary_namer_name_slot (EmberBinaryNamer *namer, guint64 address)
{
  const char *target = ember_plt_find_slot (get_plt (namer), address);
  g_autofree char *shown =
      target != NULL ? ember_symbol_table_present (namer->symbols, target) : NULL;

  return shown != NULL ? ember_sink_add_function (&namer->sink, shown, EMBER_NONE, 0) : EMBER_NONE;
}

const guint8 *
ember_binary_namer_find_checksum (EmberBinaryNamer *namer, guint64 offset, const char *path)
{
  guint64 address;

  if (!ember_binary_namer_offset_to_address (namer, offset, &address) ||
      ember_ranges_find (&namer->sections, address) == NULL || get_dwarf (namer) == NULL)
    return NULL;
  return ember_dwarf_find_checksum (namer->dwarf, address, path);
}
