/* Untrusted names, and numbers, in JSON and CSV. */
#pragma once

#include <glib.h>
#include <stdio.h>

/* A JSON string with its quotes, or null. JSON is printed as it is made, and not with json-glib,
 * whose integers are signed and whose generator recurses on the depth of a call tree. */
void ember_print_json_string (FILE *out, const char *text);

/* A CSV field that no spreadsheet takes for a formula. */
void ember_print_csv_text (FILE *out, const char *text);

/* These write without locking @out, and are several times as fast as fprintf(). */
void ember_print_number (FILE *out, guint64 value);
/* @value / 10^@n_decimals, with all those decimals. */
void ember_print_fixed (FILE *out, guint64 value, guint n_decimals);

#define EMBER_MAX_DIGITS 20

/* Writes the digits so that they end before @end, and returns the first. */
static inline char *
ember_spell_number (char *end, guint64 value)
{
  do
    *--end = (char) ('0' + value % 10);
  while ((value /= 10) > 0);
  return end;
}

/* Six significant digits, whatever the locale; @absent for NaN. */
void ember_print_real (FILE *out, double value, const char *absent);
