/* Rules from DWARF call frame information: .eh_frame, and .debug_frame for what that lacks. */
#pragma once

#include "unwind/arch.h"

typedef struct _EmberCfi EmberCfi;

/* @elf must outlive the result, which hides its other .debug sections. */
EmberCfi *ember_cfi_new (const EmberArchInfo *arch, Elf *elf);
void ember_cfi_free (EmberCfi *cfi);

/* FALSE, leaving @rule alone, if nothing usable covers @address. */
gboolean ember_cfi_find_rule (EmberCfi *cfi, guint64 address, EmberRule *rule);
