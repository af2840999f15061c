#include "export/quoting.h"

#include <math.h>
#include <string.h>

#include "analysis/text.h"

static void
print_bytes (FILE *out, const char *bytes, const char *end)
{
  while (bytes < end)
    putc_unlocked (*bytes++, out);
}

void
ember_print_number (FILE *out, guint64 value)
{
  char digits[EMBER_MAX_DIGITS], *end = digits + sizeof digits;

  print_bytes (out, ember_spell_number (end, value), end);
}

void
ember_print_fixed (FILE *out, guint64 value, guint n_decimals)
{
  char digits[2 * EMBER_MAX_DIGITS + 1], *end = digits + sizeof digits, *first = end;

  for (guint i = 0; i < MIN (n_decimals, EMBER_MAX_DIGITS); i++, value /= 10)
    *--first = (char) ('0' + value % 10);
  *--first = '.';
  print_bytes (out, ember_spell_number (first, value), end);
}

/* Most names are, and need no look at each character. */
static gboolean
is_plain (const char *text, const char *special)
{
  const char *at = text;

  while (*at >= ' ' && *at <= '~')
    at++;
  return *at == '\0' && strpbrk (text, special) == NULL;
}

void
ember_print_json_string (FILE *out, const char *text)
{
  if (text == NULL) {
    fputs ("null", out);
    return;
  }
  if (is_plain (text, "\"\\") && strstr (text, "]>") == NULL) {
    putc_unlocked ('"', out);
    fputs_unlocked (text, out);
    putc_unlocked ('"', out);
    return;
  }

  g_autofree char *valid = g_utf8_make_valid (text, -1);
  g_autoptr (GString) quoted = g_string_new ("\"");
  for (const char *at = valid; *at != '\0'; at = g_utf8_next_char (at)) {
    gunichar character = g_utf8_get_char (at);

    if (character == '"' || character == '\\')
      g_string_append_c (quoted, '\\');
    /* The others could not stand in a script inside XML. */
    if (ember_text_is_control (character) || character == 0xfffe || character == 0xffff ||
        (character == '>' && g_str_has_suffix (quoted->str + quoted->len - 1, "]")))
      g_string_append_printf (quoted, "\\u%04x", character);
    else
      g_string_append_unichar (quoted, character);
  }
  fputs (g_string_append_c (quoted, '"')->str, out);
}

/* In East Asian locales, the wide signs start one too. */
static gboolean
starts_formula (const char *cell)
{
  gunichar first = g_utf8_get_char (cell + strspn (cell, " \""));

  return first != 0 && g_utf8_strchr ("=+-@＝＋－＠", -1, first) != NULL;
}

void
ember_print_csv_text (FILE *out, const char *text)
{
  if (is_plain (text, "\",;") && !starts_formula (text)) {
    fputs_unlocked (text, out);
    return;
  }

  g_autofree char *printable = ember_text_printable (text);
  g_autoptr (GString) field = g_string_new (NULL);

  /* Some spreadsheets split at semicolons, and quotes that open in mid-cell do not stop them. */
  for (const char *at = printable; *at != '\0'; at++) {
    if ((at == printable || at[-1] == ';') && starts_formula (at))
      g_string_append_c (field, '\'');
    g_string_append_c (field, *at);
  }

  if (strpbrk (field->str, "\",;") == NULL) {
    fputs (field->str, out);
  } else {
    g_string_replace (field, "\"", "\"\"", 0);
    fprintf (out, "\"%s\"", field->str);
  }
}

void
ember_print_real (FILE *out, double value, const char *absent)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  fputs (isfinite (value) ? g_ascii_formatd (text, sizeof text, "%.6g", value) : absent, out);
}
