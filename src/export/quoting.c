#include "export/quoting.h"

#include <math.h>
#include <string.h>

#include "analysis/text.h"

void
ember_print_json_string (FILE *out, const char *text)
{
  if (text == NULL) {
    fputs ("null", out);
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

void
ember_print_csv_text (FILE *out, const char *text)
{
  g_autoptr (GString) field = g_string_new (NULL);
  char first = text[strspn (text, " ")];

  if (first != '\0' && strchr ("=+-@", first) != NULL)
    g_string_append_c (field, '\'');
  ember_text_append_printable (field, text);

  /* Some spreadsheets split at semicolons too. */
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
