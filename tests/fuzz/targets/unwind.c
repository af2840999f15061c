/* The unwinder, and the naming of what it finds, on a binary that is put together of the input's
 * parts: mutations of a whole file would mostly test libelf.
 *
 * An input is a byte for the machine, one of options, the offset of the pc, and parts: further
 * registers, the stack, the kernel's chain, and then the sections below. */
#include "unwind/unwind.h"

#include <elf.h>
#include <gelf.h>
#include <string.h>

#include "fuzz/fuzz.h"
#include "symbols/binary-namer.h"

#define SECTION_ROOM 0x1000 /* section i is at that address × (i + 1) */
#define MAX_FRAMES 64
#define MAX_REGISTERS 33

enum {
  HAS_ENTRY = 1 << 0,
  LACKS_REGISTERS = 1 << 1,
  SMALL_COPY = 1 << 2,
  CHAIN_IS_FULL = 1 << 3,
  IS_LIBRARY = 1 << 4,
};

static const struct {
  EmberArch arch;
  guint machine;
  int class;
  guint64 register_mask;
  guint pc; /* its place among those */
} machines[] = {
  { EMBER_ARCH_X86_64, EM_X86_64, ELFCLASS64, 0xff0fff, 8 },
  { EMBER_ARCH_X86, EM_386, ELFCLASS32, 0xfff, 8 },
  { EMBER_ARCH_ARM64, EM_AARCH64, ELFCLASS64, 0x1ffffffff, 32 },
};

/* The symbols' names come right after them. */
static const struct {
  const char *name;
  guint type;
} sections[] = {
  { ".text", SHT_PROGBITS },      { ".eh_frame", SHT_PROGBITS },  { ".debug_frame", SHT_PROGBITS },
  { ".gopclntab", SHT_PROGBITS }, { ".noptrdata", SHT_PROGBITS }, { ".symtab", SHT_SYMTAB },
  { ".strtab", SHT_STRTAB },
};

static void
add_section (Elf *elf, GString *names, const char *name, GElf_Shdr header, FuzzInput bytes)
{
  Elf_Scn *section = elf_newscn (elf);

  *elf_newdata (section) =
      (Elf_Data){ (gpointer) bytes.data, ELF_T_BYTE, EV_CURRENT, bytes.size, 0, 1 };
  header.sh_name = (guint32) names->len;
  header.sh_offset = header.sh_addr;
  header.sh_size = bytes.size;
  header.sh_addralign = 1;
  header.sh_link = header.sh_type == SHT_SYMTAB ? (guint32) elf_ndxscn (section) + 1 : 0;
  gelf_update_shdr (section, &header);
  g_string_append_len (names, name, (gssize) strlen (name) + 1);
}

static EmberBinary *
make_binary (guint machine, guint64 flags, FuzzInput input)
{
  const guint64 end = SECTION_ROOM * (G_N_ELEMENTS (sections) + 1);
  g_autoptr (GString) names = g_string_sized_new (256);
  int fd = fuzz_new_file ((FuzzInput){ input.data, 0 });
  GElf_Ehdr header;

  elf_version (EV_CURRENT);
  Elf *elf = elf_begin (fd, ELF_C_WRITE, NULL);
  gelf_newehdr (elf, machines[machine].class);
  gelf_newphdr (elf, 1);
  gelf_update_phdr (elf, 0, &(GElf_Phdr){ PT_LOAD, PF_R | PF_X, .p_filesz = end, .p_memsz = end });

  g_string_append_c (names, '\0');
  for (gsize i = 0; i < G_N_ELEMENTS (sections); i++) {
    FuzzInput bytes = fuzz_take_part (&input);

    if (bytes.size > 0)
      add_section (elf, names, sections[i].name,
                   (GElf_Shdr){ .sh_type = sections[i].type,
                                .sh_flags = SHF_ALLOC | (i == 0 ? SHF_EXECINSTR : 0),
                                .sh_addr = SECTION_ROOM * (i + 1) },
                   fuzz_take_bytes (&bytes, SECTION_ROOM));
  }
  /* It has room for its own name, which is empty. */
  add_section (elf, names, "", (GElf_Shdr){ .sh_type = SHT_STRTAB, .sh_addr = end },
               (FuzzInput){ (const guint8 *) names->str, names->len + 1 });

  gsize n_sections;
  elf_getshdrnum (elf, &n_sections);
  gelf_getehdr (elf, &header);
  header.e_ident[EI_DATA] = ELFDATA2LSB;
  header.e_type = flags & IS_LIBRARY ? ET_DYN : ET_EXEC;
  header.e_machine = (guint16) machines[machine].machine;
  header.e_entry = flags & HAS_ENTRY ? SECTION_ROOM : 0;
  header.e_phoff = sizeof (Elf64_Ehdr);
  header.e_shoff = end + 256;
  header.e_shstrndx = (guint16) (n_sections - 1);
  gelf_update_ehdr (elf, &header);
  elf_flagelf (elf, ELF_C_SET, ELF_F_LAYOUT | ELF_F_PERMISSIVE);
  g_assert_cmpint (elf_update (elf, ELF_C_WRITE), >, 0);
  elf_end (elf);
  return ember_binary_new_from_fd (fd, "/app", NULL);
}

static const EmberCodeRange *
find_code (gpointer data, guint64 address)
{
  for (const EmberCodeRange *range = data; range->end != 0; range++)
    if (address >= range->start && address < range->end)
      return range;
  return NULL;
}

static void
name_frames (EmberBinary *binary, const EmberUnwindFrame *frames, gsize n_frames)
{
  g_autoptr (EmberNames) names = ember_names_new (1);
  g_autoptr (GArray) chain = g_array_new (FALSE, FALSE, sizeof (EmberLocation));
  g_autoptr (EmberBinaryNamer) namer = ember_binary_namer_new (
      &(EmberBinaryFiles){ .binary = binary }, &(EmberSink){ names, 0, "app" });
  guint64 start, end;

  for (gsize i = 0; i < MIN (n_frames, 4); i++) {
    ember_binary_namer_name_offset (namer, frames[i].address, g_array_set_size (chain, 0));
    g_assert_cmpuint (chain->len, >, 0);
    ember_binary_namer_find_extent (namer, frames[i].address, &start, &end);
  }
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  FuzzInput input = { data, size };
  guint machine = fuzz_take (&input, 1) % G_N_ELEMENTS (machines);
  guint64 flags = fuzz_take (&input, 1), pc = SECTION_ROOM + fuzz_take (&input, 1);
  FuzzInput values = fuzz_take_part (&input);
  FuzzInput stack = fuzz_take_part (&input);
  FuzzInput chain = fuzz_take_part (&input);
  g_autofree guint8 *stack_copy = fuzz_copy (stack);
  g_autofree guint64 *chain_copy = fuzz_copy (chain);
  g_autoptr (EmberBinary) binary = make_binary (machine, flags, input);
  EmberUnwindTable *table = ember_unwind_table_new (binary);
  EmberCodeRange ranges[] = { { SECTION_ROOM, 2 * SECTION_ROOM, SECTION_ROOM, table, FALSE },
                              { 0x10000, 0x11000, .anonymous = TRUE },
                              { 0x11000, 0x12000, .table = NULL },
                              { 0 } };
  guint64 registers[MAX_REGISTERS];

  for (guint i = 0; i < MAX_REGISTERS; i++)
    registers[i] = fuzz_take (&values, 8) + (i == machines[machine].pc ? pc : 0);

  EmberUnwindInput sample = {
    .arch = machines[machine].arch,
    .register_mask = flags & LACKS_REGISTERS ? 0 : machines[machine].register_mask,
    .registers = registers,
    .stack = stack_copy,
    .stack_size = stack.size,
    .stack_limit = MAX (stack.size, flags & SMALL_COPY ? EMBER_UNWIND_FP_STACK_SIZE : 8192),
    .chain = chain_copy,
    .chain_length = chain.size / sizeof *chain_copy,
    .chain_full = (flags & CHAIN_IS_FULL) != 0,
  };
  EmberUnwindFrame frames[MAX_FRAMES], again[MAX_FRAMES];
  gsize n_frames, n_again;
  EmberUnwindStop stop = ember_unwind (&sample, find_code, ranges, frames, MAX_FRAMES, &n_frames);

  /* What was cached gives the same stack. */
  g_assert_cmpint (ember_unwind (&sample, find_code, ranges, again, MAX_FRAMES, &n_again), ==,
                   stop);
  g_assert_cmpmem (frames, n_frames * sizeof *frames, again, n_again * sizeof *again);
  if (n_frames > 0)
    ember_unwind_is_outermost (&frames[n_frames - 1], n_frames > 1);
  ember_unwind_table_free (table);
  name_frames (binary, frames, n_frames);
  return 0;
}
