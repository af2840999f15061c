/* Private to this module. */
#pragma once

#include <glib.h>

/* The one copy in @strings of @text, made valid UTF-8. NULL stays NULL. */
static inline const char *
ember_strings_intern_text (GStringChunk *strings, const char *text)
{
  if (text == NULL)
    return NULL;
  if (g_utf8_validate (text, -1, NULL))
    return g_string_chunk_insert_const (strings, text);

  g_autofree char *valid = g_utf8_make_valid (text, -1);
  return g_string_chunk_insert_const (strings, valid);
}
