/* Untrusted names, and numbers, in JSON and CSV. */
#pragma once

#include <glib.h>
#include <stdio.h>

/* A JSON string with its quotes, or null. JSON is printed as it is made, and not with json-glib,
 * whose integers are signed and whose generator recurses on the depth of a call tree. */
void ember_print_json_string (FILE *out, const char *text);

/* A CSV field that no spreadsheet takes for a formula. */
void ember_print_csv_text (FILE *out, const char *text);

/* Six significant digits, whatever the locale; @absent for NaN. */
void ember_print_real (FILE *out, double value, const char *absent);
