/* Finds a function by as much of its name as someone would care to type. */
#include <string.h>

#include "analysis/functions.h"

typedef enum {
  MATCH_WHOLE,
  MATCH_WITHOUT_PARAMETERS,
  MATCH_WITHOUT_TEMPLATES,
  MATCH_WITHOUT_SCOPES,
  N_MATCHES
} Match;

/* Cuts "f(int (*)(char)) const" to "f". "f(int)::{lambda}" does not end in a list, and stays. */
static void
drop_parameters (GString *name)
{
  const char *close = strrchr (name->str, ')');
  gsize depth = 0;

  if (close == NULL || (close[1] != '\0' && close[1] != ' ') || strstr (close, "::") != NULL)
    return;
  for (gsize i = (gsize) (close - name->str); i > 0; i--) {
    depth += name->str[i] == ')';
    if (name->str[i] == '(' && --depth == 0) {
      if (!g_str_has_suffix (name->str, "operator()") || name->str + i + 1 != close)
        g_string_truncate (name, i);
      return;
    }
  }
}

/* Also drops ABI tags, as in "name[abi:cxx11]". */
static void
drop_templates (GString *name)
{
  const char *end = name->str + name->len;
  gsize depth = 0;
  gsize len = 0;

  for (const char *at = name->str; at < end; at++) {
    if (depth == 0 && g_str_has_prefix (at, "operator")) {
      gsize n = strlen ("operator") + strspn (at + strlen ("operator"), "<=>-");
      memmove (name->str + len, at, n);
      len += n;
      at += n - 1;
    } else if (g_str_has_prefix (at, "[abi:") && strchr (at, ']') != NULL) {
      at = strchr (at, ']');
    } else if (*at == '<') {
      depth++;
    } else if (*at == '>' && depth > 0) {
      depth--;
    } else if (depth == 0) {
      name->str[len++] = *at;
    }
  }
  while (len > 0 && name->str[len - 1] == ' ')
    len--;
  g_string_truncate (name, len);
}

/* Whether @name is @wanted after a return type or, if @scopes, after a namespace. */
static gboolean
ends_in (const GString *name, const char *wanted, gboolean scopes)
{
  if (!g_str_has_suffix (name->str, wanted))
    return FALSE;

  gsize start = name->len - strlen (wanted);
  if (start == 0)
    return TRUE;
  if (name->str[start - 1] == ' ')
    return g_strstr_len (name->str, (gssize) start, "operator ") == NULL;
  return scopes && name->str[start - 1] == ':';
}

static gboolean
matches (const char *name, const char *wanted, Match match, GString *scratch)
{
  if (match == MATCH_WHOLE)
    return g_str_equal (name, wanted);

  g_string_assign (scratch, name);
  if (match == MATCH_WITHOUT_SCOPES && ends_in (scratch, wanted, TRUE))
    return TRUE;
  drop_parameters (scratch);
  if (ends_in (scratch, wanted, match == MATCH_WITHOUT_SCOPES))
    return TRUE;
  if (match == MATCH_WITHOUT_PARAMETERS)
    return FALSE;
  drop_templates (scratch);
  return ends_in (scratch, wanted, match == MATCH_WITHOUT_SCOPES);
}

GArray *
ember_find_functions (const EmberNames *names, const char *name)
{
  GArray *found = g_array_new (FALSE, FALSE, sizeof (EmberFunctionId));
  g_autoptr (GString) scratch = g_string_new (NULL);

  for (Match match = MATCH_WHOLE; match < N_MATCHES && found->len == 0 && *name != '\0'; match++)
    for (EmberFunctionId id = 0; id < names->n_functions; id++)
      if (matches (names->functions[id].name, name, match, scratch))
        g_array_append_val (found, id);
  return found;
}
