/* Private to this module. */
#pragma once

#include <libelf.h>

#include "symbols/ranges.h"

/* Fills @ranges with the extent of each function that .eh_frame describes, sorted. Stripping leaves
 * these in place. @elf may be NULL. */
void ember_eh_frame_read_functions (Elf *elf, EmberRanges *ranges);
