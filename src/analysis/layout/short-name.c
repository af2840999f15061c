#include "analysis/layout/short-name.h"

#include <string.h>

/* The length of the "operator<<" or "->" at @text, whose brackets pair with nothing; else 1. */
static gsize
token_length (const char *text)
{
  if (g_str_has_prefix (text, "->"))
    return 2;
  if (!g_str_has_prefix (text, "operator"))
    return 1;

  const char *sign = text + strlen ("operator");
  return strlen ("operator") + (g_str_has_prefix (sign, "()") ? 2 : strspn (sign, "<>=-"));
}

/* Just past the bracket that closes the one at @open, or NULL. */
static const char *
skip_brackets (const char *open)
{
  guint depth = 0;

  for (const char *at = open; *at != '\0'; at += token_length (at)) {
    if (*at == '<' || *at == '(')
      depth++;
    else if ((*at == '>' || *at == ')') && --depth == 0)
      return at + 1;
  }
  return NULL;
}

/* Brackets that begin a part of a name, as in "(anonymous namespace)::f", "<T as Trait>::f" and
 * "main.(*T).f", hold no arguments. */
static gboolean
opens_arguments (const char *name, const char *at)
{
  return (*at == '<' || *at == '(') && at > name &&
         strchr (*at == '<' ? ":.< " : ":. ", at[-1]) == NULL;
}

static char *
elide_arguments (const char *name, gboolean leave_mark)
{
  GString *text = g_string_new (NULL);

  for (const char *at = name; *at != '\0';) {
    if (!opens_arguments (name, at)) {
      gsize length = token_length (at);
      g_string_append_len (text, at, (gssize) length);
      at += length;
      continue;
    }

    const char *end = skip_brackets (at);
    if (end == NULL) {
      g_string_append (text, at);
      break;
    }
    if (leave_mark)
      g_string_append_printf (text, "%c%s%c", *at, end - at > 2 ? "…" : "", end[-1]);
    at = end;
  }
  return g_string_free (text, FALSE);
}

char *
ember_name_shorten (const char *name, EmberNameLength length)
{
  if (length == EMBER_NAME_WHOLE)
    return g_strdup (name);

  /* Of a stand-in like "libz.so.1+0x2f10", only the offset tells it from its neighbours. */
  const char *offset = g_strrstr (name, "+0x");
  if (offset != NULL && length == EMBER_NAME_LAST)
    return g_strconcat ("…", offset + 1, NULL);

  g_autofree char *bare = elide_arguments (name, length == EMBER_NAME_NO_ARGUMENTS);
  const char *first = strstr (bare, "::");
  if (length == EMBER_NAME_NO_ARGUMENTS || first == NULL)
    return g_steal_pointer (&bare);

  const char *last = g_strrstr (bare, "::");
  /* A closure is known by the function that it is in. */
  while (last > first + 1 && last[2] == '{')
    last = g_strrstr_len (bare, last - bare, "::");
  if (length == EMBER_NAME_LAST)
    return g_strconcat ("…", last + 2, NULL);
  if (first == last)
    return g_steal_pointer (&bare);

  const char *start = bare + (*bare == '<' && first > bare);
  return g_strdup_printf ("%.*s::…%s", (int) (first - start), start, last);
}
