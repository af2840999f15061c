#include "unwind/sections.h"

const char *
ember_section_describe (Elf *elf, Elf_Scn *section, GElf_Shdr *header)
{
  gsize names;
  const char *name = NULL;

  if (gelf_getshdr (section, header) != NULL && elf_getshdrstrndx (elf, &names) == 0)
    name = elf_strptr (elf, names, header->sh_name);
  return name != NULL ? name : "";
}

Elf_Scn *
ember_section_find (Elf *elf, const char *name, GElf_Shdr *header)
{
  for (Elf_Scn *section = NULL; (section = elf_nextscn (elf, section)) != NULL;)
    if (g_str_equal (ember_section_describe (elf, section, header), name))
      return section;
  return NULL;
}

guint64
ember_section_find_symbol (Elf *elf, guint type, const char *name)
{
  Elf_Scn *section = NULL;
  GElf_Shdr header;
  GElf_Sym symbol;

  while ((section = elf_nextscn (elf, section)) != NULL)
    if (gelf_getshdr (section, &header) != NULL && header.sh_type == type)
      break;

  Elf_Data *symbols = section != NULL ? elf_getdata (section, NULL) : NULL;
  for (int i = 0; symbols != NULL && gelf_getsym (symbols, i, &symbol) != NULL; i++)
    if (symbol.st_shndx != SHN_UNDEF &&
        g_strcmp0 (elf_strptr (elf, header.sh_link, symbol.st_name), name) == 0)
      return symbol.st_value;
  return 0;
}
