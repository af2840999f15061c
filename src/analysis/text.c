#include "analysis/text.h"

gboolean
ember_text_is_control (gunichar character)
{
  return character < 0x20 || (character >= 0x7f && character <= 0x9f) ||
         (character >= 0x2028 &&
          character <= 0x202e) ||                      /* line breaks, and overrides of direction */
         (character >= 0x2066 && character <= 0x2069); /* isolates of direction */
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
