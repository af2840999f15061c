/* The x86 instructions that Capstone 4 lacks or gets wrong. Private to this module. */
#pragma once

#include <glib.h>

/* The length of the instruction at @bytes if it is in one of the opcode maps that are still being
 * added to (VEX, EVEX, 0F 38, 0F 3A, and the groups of 0F), whether or not it is known; else 0.
 * @text is left empty, unless it is one of those that the C library's string functions and
 * control-flow protection use. */
gsize ember_x86_decode_recent (const guint8 *bytes, gsize size, gboolean is_64_bit, char *text,
                               gsize text_size);

/* Capstone 4 takes the index register of some EVEX instructions for a vector. Puts that right in
 * @text, its spelling of the instruction at @bytes. */
void ember_x86_mend_index (const guint8 *bytes, gsize size, gboolean is_64_bit, char *text,
                           gsize text_size);
