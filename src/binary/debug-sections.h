/* The sections of DWARF that naming needs, in memory and inflated. They never change, so the libdw
 * handles of several threads may share them. */
#pragma once

#include "binary/binary.h"

typedef struct _EmberDebugSections EmberDebugSections;

/* @file outlives the result. A section that cannot be read is left out. */
EmberDebugSections *ember_debug_sections_read (const EmberBinary *file);
void ember_debug_sections_free (EmberDebugSections *sections);

/* FALSE if each handle would read its own copy, as of ".zdebug" sections. */
gboolean ember_debug_sections_are_shared (const EmberDebugSections *sections);

/* A handle for dwarf_begin_elf() that has these sections, and hides the rest of DWARF; or NULL.
 * elf_end() it before @sections goes. */
Elf *ember_debug_sections_open_elf (const EmberDebugSections *sections);
