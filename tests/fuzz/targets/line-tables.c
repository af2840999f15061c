/* DWARF's line tables, reached from a sound unit so that libdw is left out of it.
 *
 * An input is a byte for where the code starts, the parts .debug_line_str and .debug_str, and then
 * .debug_line. */
#include <dwarf.h>
#include <elf.h>
#include <string.h>
#include <unistd.h>

#include "fuzz/fuzz.h"
#include "symbols/dwarf-lines.h"

#define N_SECTIONS 7
#define N_LOOKUPS 64

static const char names[] =
    "\0.debug_info\0.debug_abbrev\0.debug_line_str\0.debug_str\0.debug_line\0";
static const guint8 abbreviations[] = {
  1, DW_TAG_compile_unit, DW_CHILDREN_no, DW_AT_stmt_list, DW_FORM_sec_offset, 0, 0, 0,
};
static const guint8 unit[] = { 13, 0, 0, 0, 5, 0, DW_UT_compile, 8, 0, 0, 0, 0, 1, 0, 0, 0, 0 };

/* From a file, libelf reads each section into a block of its own, whose end ASan watches. */
static int
write_elf (const FuzzInput *contents)
{
  struct {
    Elf64_Ehdr file;
    Elf64_Shdr sections[N_SECTIONS];
  } head = { .file = { { ELFMAG0, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, EV_CURRENT },
                       ET_EXEC,
                       EM_X86_64,
                       EV_CURRENT,
                       .e_shoff = sizeof (Elf64_Ehdr),
                       .e_ehsize = sizeof (Elf64_Ehdr),
                       .e_shentsize = sizeof (Elf64_Shdr),
                       .e_shnum = N_SECTIONS,
                       .e_shstrndx = N_SECTIONS - 1 } };
  g_autoptr (GByteArray) file = g_byte_array_set_size (g_byte_array_new (), sizeof head);
  const char *name = names;

  for (guint i = 1; i < N_SECTIONS; i++) {
    name += strlen (name) + 1;
    head.sections[i] =
        (Elf64_Shdr){ (guint32) (name - names), i == N_SECTIONS - 1 ? SHT_STRTAB : SHT_PROGBITS,
                      .sh_offset = file->len, .sh_size = contents[i - 1].size, .sh_addralign = 1 };
    g_byte_array_append (file, contents[i - 1].data, (guint) contents[i - 1].size);
  }
  memcpy (file->data, &head, sizeof head);
  return fuzz_new_file ((FuzzInput){ file->data, file->len });
}

static void
read_table (Dwarf_Die *die, guint64 code_start)
{
  g_autoptr (GArray) files = ember_line_files_read (die);
  EmberLineRows *rows = ember_line_rows_read (die, code_start);

  /* The copies are for ASan to check. */
  for (guint i = 0; i < files->len; i++) {
    const EmberLineFile *file = &g_array_index (files, EmberLineFile, i);

    g_free (g_strdup (file->directory));
    g_free (g_strdup (file->name));
    if (file->md5 != NULL)
      g_free (g_memdup2 (file->md5, 16));
  }
  for (guint64 i = 0; i <= N_LOOKUPS; i++) {
    guint64 address = i < N_LOOKUPS ? i * i : G_MAXUINT64;
    const EmberLineRow *row = ember_line_rows_find (rows, address);

    g_assert_true (row == NULL || row->address <= address);
  }
  ember_line_rows_free (rows);
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  FuzzInput input = { data, size };
  guint64 code_start = fuzz_take (&input, 1);
  FuzzInput line_strings = fuzz_take_part (&input);
  FuzzInput strings = fuzz_take_part (&input);
  int fd = write_elf ((FuzzInput[]){ { unit, sizeof unit },
                                     { abbreviations, sizeof abbreviations },
                                     line_strings,
                                     strings,
                                     input,
                                     { (const guint8 *) names, sizeof names } });

  elf_version (EV_CURRENT);
  Elf *elf = elf_begin (fd, ELF_C_READ, NULL);
  Dwarf *dwarf = dwarf_begin_elf (elf, DWARF_C_READ, NULL);
  Dwarf_Die die;

  g_assert_cmpint (dwarf_get_units (dwarf, NULL, &(Dwarf_CU *){ NULL }, NULL, NULL, &die, NULL), ==,
                   0);
  read_table (&die, code_start);
  dwarf_end (dwarf);
  elf_end (elf);
  close (fd);
  return 0;
}
