#include "binary/sections.h"

#include <string.h>

Elf_Scn *
ember_elf_next_section (Elf *elf, Elf_Scn *previous, GElf_Shdr *header, const char **name)
{
  Elf_Scn *section = elf_nextscn (elf, previous);
  gsize strings;

  if (section == NULL || gelf_getshdr (section, header) == NULL)
    return NULL;
  if (name != NULL) {
    const char *found =
        elf_getshdrstrndx (elf, &strings) == 0 ? elf_strptr (elf, strings, header->sh_name) : NULL;
    *name = found != NULL ? found : "";
  }
  return section;
}

Elf_Scn *
ember_elf_find_section (Elf *elf, const char *name, GElf_Shdr *header)
{
  GElf_Shdr unwanted;
  const char *found;

  if (header == NULL)
    header = &unwanted;
  for (Elf_Scn *section = NULL; (section = ember_elf_next_section (elf, section, header, &found));)
    if (header->sh_type != SHT_NOBITS && header->sh_size > 0 && strcmp (found, name) == 0)
      return section;
  return NULL;
}

Elf_Data *
ember_elf_read_section (Elf *elf, const char *name, GElf_Shdr *header)
{
  Elf_Data *data = elf_getdata (ember_elf_find_section (elf, name, header), NULL);

  return data != NULL && data->d_buf != NULL ? data : NULL;
}

gboolean
ember_elf_has_dwarf (Elf *elf)
{
  return ember_elf_find_section (elf, ".debug_info", NULL) != NULL ||
         ember_elf_find_section (elf, ".zdebug_info", NULL) != NULL;
}
