/* Sections of an ELF file, by name. Each function takes a NULL @elf as a file with no sections. */
#pragma once

#include <gelf.h>
#include <glib.h>

/* The section after @previous, which is NULL at the start; or NULL at the end. Fills @header, and
 * @name, which may be NULL and is never set to NULL. */
Elf_Scn *ember_elf_next_section (Elf *elf, Elf_Scn *previous, GElf_Shdr *header, const char **name);

/* The section @name, if it has contents in this file; or NULL. @header may be NULL. */
Elf_Scn *ember_elf_find_section (Elf *elf, const char *name, GElf_Shdr *header);

/* Its contents, which belong to @elf; or NULL. */
Elf_Data *ember_elf_read_section (Elf *elf, const char *name, GElf_Shdr *header);

gboolean ember_elf_has_dwarf (Elf *elf);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Elf, elf_end)
