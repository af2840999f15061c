#include "symbols/eh-frame.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "binary/sections.h"
#include "symbols/reader.h"

static guint64
take_encoded (EmberReader *reader, guint encoding, gsize address_size)
{
  switch (encoding & 0x0f) {
  case DW_EH_PE_absptr:
    return ember_reader_take (reader, address_size);
  case DW_EH_PE_uleb128:
    return ember_reader_take_uleb (reader);
  case DW_EH_PE_udata2:
    return ember_reader_take (reader, 2);
  case DW_EH_PE_sdata2:
    return ember_extend_sign (ember_reader_take (reader, 2), 16);
  case DW_EH_PE_udata4:
    return ember_reader_take (reader, 4);
  case DW_EH_PE_sdata4:
    return ember_extend_sign (ember_reader_take (reader, 4), 32);
  case DW_EH_PE_udata8:
  case DW_EH_PE_sdata8:
    return ember_reader_take (reader, 8);
  default:
    reader->failed = TRUE;
    return 0;
  }
}

/* How the entries under @cie write addresses, or DW_EH_PE_omit. */
static guint
find_encoding (const Dwarf_CIE *cie, gsize address_size)
{
  EmberReader reader = { .bytes = cie->augmentation_data, .size = cie->augmentation_data_size };

  for (const char *letter = cie->augmentation; *letter != '\0'; letter++) {
    if (strchr ("RPL", *letter) == NULL)
      continue;

    guint encoding = (guint) ember_reader_take (&reader, 1);
    if (*letter == 'P')
      take_encoded (&reader, encoding, address_size);
    if (reader.failed || *letter == 'R')
      return reader.failed ? DW_EH_PE_omit : encoding;
  }
  return DW_EH_PE_absptr;
}

void
ember_eh_frame_read_functions (Elf *elf, EmberRanges *ranges)
{
  GElf_Shdr header;
  Elf_Data *data = ember_elf_read_section (elf, ".eh_frame", &header);

  if (data == NULL)
    return;

  const guchar *ident = (const guchar *) elf_getident (elf, NULL);
  gsize address_size = ident[EI_CLASS] == ELFCLASS32 ? 4 : 8;
  Dwarf_Off known_cie = G_MAXUINT64;
  guint encoding = DW_EH_PE_omit;
  Dwarf_CFI_Entry entry, cie;

  for (Dwarf_Off at = 0, next, unused; dwarf_next_cfi (ident, data, true, at, &next, &entry) == 0;
       at = next) {
    if (dwarf_cfi_cie_p (&entry))
      continue;
    if (entry.fde.CIE_pointer != known_cie) {
      known_cie = entry.fde.CIE_pointer;
      encoding = known_cie < data->d_size &&
                         dwarf_next_cfi (ident, data, true, known_cie, &unused, &cie) == 0 &&
                         dwarf_cfi_cie_p (&cie)
                     ? find_encoding (&cie.cie, address_size)
                     : DW_EH_PE_omit;
    }

    EmberReader reader = { .bytes = entry.fde.start,
                           .size = (gsize) (entry.fde.end - entry.fde.start) };
    guint64 start = take_encoded (&reader, encoding, address_size);
    guint64 size = take_encoded (&reader, encoding, address_size);
    guint base = encoding & 0xf0;

    if (base == DW_EH_PE_pcrel)
      start += header.sh_addr + (guint64) (entry.fde.start - (const guint8 *) data->d_buf);
    if (!reader.failed && (base == DW_EH_PE_pcrel || base == DW_EH_PE_absptr))
      ember_ranges_add (ranges, start, start + size, 0);
  }
  ember_ranges_sort (ranges);
}
