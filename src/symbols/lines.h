/* Reads a text file that may still be growing. Private to this module. */
#pragma once

#include <glib.h>

/* @line has no newline, and may be changed. */
typedef void (*EmberLineFunc) (char *line, gpointer data);

/* Calls @func for each whole line from @offset on, and moves @offset past them. Leaves the
 * descriptor's own position alone. Lines of more than 64 KiB are skipped. */
void ember_read_lines (int fd, guint64 *offset, EmberLineFunc func, gpointer data);

/* Reads a hexadecimal number, with or without "0x", and the blanks after it. */
gboolean ember_take_hex (char **text, guint64 *value);
