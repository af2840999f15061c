/* Sections and symbols of an ELF file by name. */
#pragma once

#include <gelf.h>
#include <glib.h>

/* Fills @header. The name is "" if the section has none, or cannot be read. */
const char *ember_section_describe (Elf *elf, Elf_Scn *section, GElf_Shdr *header);

Elf_Scn *ember_section_find (Elf *elf, const char *name, GElf_Shdr *header);

/* The value of a defined symbol in the first table of @type, such as SHT_DYNSYM, or 0. */
guint64 ember_section_find_symbol (Elf *elf, guint type, const char *name);
