/* Linkers differ in the size, order and number of their stubs, so nothing is counted: each stub is
 * decoded to the slot of the global offset table that it jumps through, and the slot's relocation
 * has the name. */
#include "symbols/plt.h"

#include "binary/sections.h"
#include "symbols/ranges.h"
#include "symbols/reader.h"

#define X86_JUMP_THROUGH_MEMORY 0x25ff /* relative to the next instruction; absolute on i386 */
#define X86_JUMP_THROUGH_EBX 0xa3ff
#define X86_PUSH 0x68
#define X86_ENDBR64 0xfa1e0ff3
#define ARM64_BTI_C 0xd503245f

struct _EmberPlt {
  GPtrArray *names;
  EmberRanges slots; /* values are indices of names */
  EmberRanges stubs;
  GArray *lazy_slots; /* the slot of each relocation in .rela.plt */
};

gboolean
ember_section_is_plt (const char *name)
{
  return strcmp (name, ".plt") == 0 || strcmp (name, ".iplt") == 0 ||
         g_str_has_prefix (name, ".plt.");
}

static gboolean
get_relocation (Elf_Data *data, int index, GElf_Rela *relocation)
{
  GElf_Rel plain;

  if (data->d_type == ELF_T_RELA)
    return gelf_getrela (data, index, relocation) != NULL;
  if (gelf_getrel (data, index, &plain) == NULL)
    return FALSE;
  *relocation = (GElf_Rela){ plain.r_offset, plain.r_info, 0 };
  return TRUE;
}

static void
read_relocations (EmberPlt *plt, Elf *elf, Elf_Scn *section, const GElf_Shdr *header, gboolean lazy,
                  EmberSymbolTable *symbols)
{
  Elf_Scn *table = elf_getscn (elf, header->sh_link);
  Elf_Data *data = elf_getdata (section, NULL);
  GElf_Shdr table_header;
  GElf_Rela relocation;
  GElf_Sym symbol;
  GElf_Shdr got;

  if (ember_elf_find_section (elf, ".got", &got) == NULL)
    got = (GElf_Shdr){ 0 };
  for (int i = 0; data != NULL && get_relocation (data, i, &relocation); i++) {
    guint64 type = GELF_R_TYPE (relocation.r_info);
    int index = (int) GELF_R_SYM (relocation.r_info);
    const char *name = NULL;

    if (index > 0) {
      if (gelf_getsym (elf_getdata (table, NULL), index, &symbol) != NULL &&
          gelf_getshdr (table, &table_header) != NULL)
        name = elf_strptr (elf, table_header.sh_link, symbol.st_name);
    } else if (type == R_X86_64_IRELATIVE || type == R_AARCH64_IRELATIVE) {
      /* The addend is the function that picks an implementation, and bears the public name. */
      const EmberSymbol *picker = ember_symbol_table_find (symbols, (guint64) relocation.r_addend);
      name = picker != NULL ? picker->name : NULL;
    } else if (type == R_X86_64_RELATIVE && relocation.r_offset - got.sh_addr < got.sh_size) {
      /* Rust calls even its own functions through the table. */
      const EmberSymbol *own = ember_symbol_table_find (symbols, (guint64) relocation.r_addend);
      name = own != NULL ? own->name : NULL;
    }

    if (lazy)
      g_array_append_val (plt->lazy_slots, relocation.r_offset);
    if (name != NULL && name[0] != '\0') {
      ember_ranges_add (&plt->slots, relocation.r_offset, relocation.r_offset + 1, plt->names->len);
      g_ptr_array_add (plt->names, (gpointer) name);
    }
  }
}

static gboolean
add_stub (EmberPlt *plt, guint64 start, guint64 end, guint64 slot)
{
  const EmberRange *found = ember_ranges_find (&plt->slots, slot);

  if (found != NULL)
    ember_ranges_add (&plt->stubs, start, end, found->value);
  return found != NULL;
}

/* @got is what %ebx holds on i386, and 0 on x86-64. */
static void
read_x86_stubs (EmberPlt *plt, EmberReader *code, guint64 address, guint64 got)
{
  guint64 first = ember_reader_take_at (code, 0, 2);
  gboolean starts_with_jump = first == X86_JUMP_THROUGH_MEMORY || first == X86_JUMP_THROUGH_EBX;
  gsize step = starts_with_jump && ember_reader_take_at (code, 6, 1) != X86_PUSH &&
                       ember_reader_take_at (code, 6, 2) != 0xcccc
                   ? 8
                   : 16;

  for (gsize stub = 0; stub + step <= code->size; stub += step) {
    guint64 start = address + stub;
    gboolean found = FALSE;

    for (gsize at = stub; !found && at + 6 <= stub + step; at++) {
      guint64 opcode = ember_reader_take_at (code, at, 2);
      guint64 operand = ember_reader_take (code, 4);

      if (opcode == X86_JUMP_THROUGH_MEMORY)
        found = add_stub (plt, start, start + step,
                          got != 0 ? operand : address + at + 6 + ember_extend_sign (operand, 32));
      else if (opcode == X86_JUMP_THROUGH_EBX && got != 0)
        found = add_stub (plt, start, start + step, got + ember_extend_sign (operand, 32));
    }

    /* With indirect branch tracking, the half of a stub that binds it only pushes its number. */
    if (!found && ember_reader_take_at (code, stub, 4) == X86_ENDBR64 &&
        ember_reader_take (code, 1) == X86_PUSH) {
      guint64 number = ember_reader_take (code, 4);
      if (number < plt->lazy_slots->len)
        add_stub (plt, start, start + step, g_array_index (plt->lazy_slots, guint64, number));
    }
  }
}

/* A stub is "[bti c;] adrp x16, page; ldr x17, [x16, offset]; ...; br x17". */
static void
read_arm64_stubs (EmberPlt *plt, EmberReader *code, guint64 address)
{
  for (gsize at = 0; at + 12 <= code->size; at += 4) {
    guint64 adrp = ember_reader_take_at (code, at, 4);
    guint64 ldr = ember_reader_take (code, 4);

    if ((adrp & 0x9f00001f) != 0x90000010 || (ldr & 0xffc003ff) != 0xf9400211)
      continue;

    guint64 pages = ember_extend_sign ((adrp >> 5 & 0x7ffff) << 2 | (adrp >> 29 & 3), 21);
    guint64 slot = (((address + at) >> 12) + pages) << 12 | (ldr >> 10 & 0x1ff) << 3;
    while (code->at < at + 20 && code->at + 4 <= code->size &&
           ember_reader_take (code, 4) != 0xd61f0220)
      continue;

    guint64 end = address + code->at;
    gboolean guarded = at >= 4 && ember_reader_take_at (code, at - 4, 4) == ARM64_BTI_C;
    add_stub (plt, address + at - (guarded ? 4 : 0), end, slot);
  }
}

static void
read_stubs (EmberPlt *plt, Elf *elf, const Elf_Data *data, guint64 address)
{
  EmberReader code = { .bytes = data->d_buf, .size = data->d_size };
  GElf_Ehdr file;
  GElf_Shdr got;

  if (gelf_getehdr (elf, &file) == NULL)
    return;
  if (file.e_machine == EM_X86_64)
    read_x86_stubs (plt, &code, address, 0);
  else if (file.e_machine == EM_AARCH64)
    read_arm64_stubs (plt, &code, address);
  else if (file.e_machine == EM_386 && (ember_elf_find_section (elf, ".got.plt", &got) != NULL ||
                                        ember_elf_find_section (elf, ".got", &got) != NULL))
    read_x86_stubs (plt, &code, address, got.sh_addr);
}

EmberPlt *
ember_plt_new (Elf *elf, EmberSymbolTable *symbols)
{
  EmberPlt *plt = g_new0 (EmberPlt, 1);
  GElf_Shdr header;
  const char *name;

  plt->names = g_ptr_array_new ();
  plt->lazy_slots = g_array_new (FALSE, FALSE, sizeof (guint64));
  for (Elf_Scn *section = NULL; (section = ember_elf_next_section (elf, section, &header, &name));)
    if ((header.sh_type == SHT_RELA || header.sh_type == SHT_REL) && (header.sh_flags & SHF_ALLOC))
      read_relocations (plt, elf, section, &header, strcmp (name, ".rela.plt") == 0, symbols);
  ember_ranges_sort (&plt->slots);

  for (Elf_Scn *section = NULL;
       (section = ember_elf_next_section (elf, section, &header, &name));) {
    Elf_Data *data = ember_section_is_plt (name) ? elf_getdata (section, NULL) : NULL;

    if (data != NULL && data->d_buf != NULL)
      read_stubs (plt, elf, data, header.sh_addr);
  }
  ember_ranges_sort (&plt->stubs);
  return plt;
}

void
ember_plt_free (EmberPlt *plt)
{
  g_ptr_array_unref (plt->names);
  g_array_unref (plt->lazy_slots);
  ember_ranges_clear (&plt->slots);
  ember_ranges_clear (&plt->stubs);
  g_free (plt);
}

const char *
ember_plt_find (const EmberPlt *plt, guint64 address)
{
  const EmberRange *stub = ember_ranges_find (&plt->stubs, address);

  return stub != NULL ? plt->names->pdata[stub->value] : NULL;
}

const EmberRange *
ember_plt_find_stub (const EmberPlt *plt, guint64 address)
{
  return ember_ranges_find (&plt->stubs, address);
}

const char *
ember_plt_find_slot (const EmberPlt *plt, guint64 address)
{
  const EmberRange *slot = ember_ranges_find (&plt->slots, address);

  return slot != NULL ? plt->names->pdata[slot->value] : NULL;
}
