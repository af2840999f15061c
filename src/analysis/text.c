#include "analysis/text.h"

#include <string.h>

#define TAB_WIDTH 8
#define MAX_SOURCE_LINE_SIZE 2000

gboolean
ember_text_is_control (gunichar character)
{
  if (character <= 0x9f)
    return character < 0x20 || character >= 0x7f;
  /* Marks of direction; line breaks and overrides of direction; isolates of direction. */
  return character == 0x061c || character == 0x200e || character == 0x200f ||
         (character >= 0x2028 && character <= 0x202e) ||
         (character >= 0x2066 && character <= 0x2069);
}

void
ember_text_append_printable (GString *out, const char *text)
{
  while (*text != '\0') {
    gunichar character = g_utf8_get_char_validated (text, -1);

    if (!g_unichar_validate (character)) {
      g_string_append_printf (out, "\\x%02x", (guchar) *text++);
      continue;
    }
    if (ember_text_is_control (character))
      g_string_append_printf (out, character < 0x80 ? "\\x%02x" : "\\u%04x", character);
    else
      g_string_append_unichar (out, character);
    text = g_utf8_next_char (text);
  }
}

char *
ember_text_printable (const char *text)
{
  GString *out = g_string_new (NULL);

  ember_text_append_printable (out, text);
  return g_string_free (out, FALSE);
}

char *
ember_text_printable_source (const char *line)
{
  g_autofree char *kept = g_strndup (line, strnlen (line, MAX_SOURCE_LINE_SIZE));
  GString *out = g_string_new (NULL);
  gboolean is_cut = line[strlen (kept)] != '\0';

  for (char *rest = g_strdelimit (kept, "\f", ' '); rest != NULL;) {
    ember_text_append_printable (out, strsep (&rest, "\t"));
    if (rest != NULL)
      g_string_append_printf (out, "%*s",
                              TAB_WIDTH - (int) (g_utf8_strlen (out->str, -1) % TAB_WIDTH), "");
  }
  return g_string_free (g_string_append (out, is_cut ? "…" : ""), FALSE);
}
