/* Printing text that may hold untrusted names. Control characters are spelt out, newlines too. */
#pragma once

#include <glib.h>
#include <stdio.h>

/* One line. */
void ember_print_line (FILE *out, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* One line on standard error, after "emberline: " and after "emberline: warning: ". */
void ember_print_notice (const char *format, ...) G_GNUC_PRINTF (1, 2);
void ember_print_warning (const char *format, ...) G_GNUC_PRINTF (1, 2);

/* Prose. On a terminal it is wrapped; lines after the first get spaces in place of @lead. */
void ember_print_paragraph (FILE *out, const char *lead, const char *text);

/* A JSON string with its quotes, or null. JSON is printed as it is made, and not with json-glib,
 * whose integers are signed and whose generator recurses on the depth of a call tree. */
void ember_print_json_string (FILE *out, const char *text);

/* A CSV field that no spreadsheet takes for a formula. */
void ember_print_csv_text (FILE *out, const char *text);

/* The columns that valid UTF-8 takes on a terminal. */
gsize ember_text_width (const char *text);
