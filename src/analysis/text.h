/* Names come from other people's programs and files, so they are made harmless before printing. */
#pragma once

#include <glib.h>

/* Whether a terminal would obey @character rather than show it, or let it reorder the line. */
gboolean ember_text_is_control (gunichar character);

/* @text as one line of valid UTF-8, with control characters and stray bytes spelt out: "\x1b". */
void ember_text_append_printable (GString *out, const char *text);
char *ember_text_printable (const char *text);

/* Likewise for a line of source code, whose tabs become spaces. A huge line is cut short. */
char *ember_text_printable_source (const char *line);
