/* Printing text that may hold untrusted names. Control characters are spelt out, newlines too. */
#pragma once

#include "export/quoting.h"

/* One line. */
void ember_print_line (FILE *out, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* One line on standard error, after "emberline: " and after "emberline: warning: ". */
void ember_print_notice (const char *format, ...) G_GNUC_PRINTF (1, 2);
void ember_print_warning (const char *format, ...) G_GNUC_PRINTF (1, 2);

/* Prose. On a terminal it is wrapped; lines after the first get spaces in place of @lead. */
void ember_print_paragraph (FILE *out, const char *lead, const char *text);

/* A JSON array of strings. */
void ember_print_json_strings (FILE *out, const GPtrArray *texts);

/* The columns that valid UTF-8 takes on a terminal. */
gsize ember_text_width (const char *text);
