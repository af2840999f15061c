#include "perf/catalog/syntax.h"

#include <glib/gi18n.h>
#include <string.h>

#include "events/wire.h"
#include "perf/catalog/pmus.h"

#define MODIFIERS "ukhpGH"
#define MAX_PRECISE 3

#define REFUSE(...) \
  (g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT, __VA_ARGS__), FALSE)

static void
free_item (gpointer data)
{
  EmberEventItem *item = data;

  g_free (item->head);
  g_strfreev (item->terms);
  g_free (item->modifiers);
  g_free (item->name);
  g_free (item);
}

GStrv
ember_event_list_split (const char *text)
{
  g_autoptr (GStrvBuilder) pieces = g_strv_builder_new ();
  gboolean in_terms = FALSE, in_group = FALSE;

  for (const char *start = text, *at = text;; at++) {
    if (*at == '/') {
      in_terms = !in_terms;
    } else if (*at == '{' || *at == '}') {
      in_group = *at == '{';
    } else if (*at == '\0' || (*at == ',' && !in_terms && !in_group)) {
      g_autofree char *piece = g_strndup (start, (gsize) (at - start));

      if (*g_strstrip (piece) != '\0')
        g_strv_builder_add (pieces, piece);
      if (*at == '\0')
        return g_strv_builder_end (pieces);
      start = at + 1;
    }
  }
}

static guint
count_letter (const char *text, char letter)
{
  guint n = 0;

  for (; *text != '\0'; text++)
    n += *text == letter;
  return n;
}

static gboolean
take_term (EmberEventItem *item, const char *term, GStrvBuilder *others, GError **error)
{
  const char *value = term + strcspn (term, "=") + 1;

  if (g_str_has_prefix (term, "period=")) {
    if (!ember_parse_term_value (value, &item->period) || item->period < 1 ||
        item->period > G_MAXINT64)
      return REFUSE (_ ("The period of “%s” must be a whole number above 0."), item->head);
  } else if (g_str_has_prefix (term, "freq=")) {
    if (!ember_parse_term_value (value, &item->frequency_hz) || item->frequency_hz < 1 ||
        item->frequency_hz > EMBER_WIRE_MAX_FREQUENCY_HZ)
      return REFUSE (_ ("The frequency of “%s” must be from 1 to %d."), item->head,
                     EMBER_WIRE_MAX_FREQUENCY_HZ);
  } else if (g_str_has_prefix (term, "name=")) {
    g_free (item->name);
    item->name = g_shell_unquote (value, NULL);
    if (item->name == NULL || item->name[0] == '\0')
      return REFUSE (_ ("The term “%s” gives no name."), term);
  } else if (term[0] != '\0') {
    g_strv_builder_add (others, term);
  }
  if (item->period != 0 && item->frequency_hz != 0)
    return REFUSE (_ ("“%s” can have a period or a frequency, but not both."), item->head);
  return TRUE;
}

static gboolean
parse_item (EmberEventItem *item, const char *text, const char *group_modifiers, GError **error)
{
  g_auto (GStrv) parts = g_strsplit (text, "/", -1);
  g_autoptr (GStrvBuilder) others = g_strv_builder_new ();
  g_autoptr (GString) modifiers = g_string_new (NULL);
  guint n_parts = g_strv_length (parts);

  if (n_parts != 1 && n_parts != 3)
    return REFUSE (_ ("The terms of “%s” must stand between two slashes, as in "
                      "page-faults/period=100/."),
                   text);
  if (strpbrk (text, "{}") != NULL)
    return REFUSE (_ ("The braces in “%s” do not form a group such as {cycles,instructions}."),
                   text);

  item->head = g_strdup (parts[0]);
  for (char *colon; (colon = strrchr (item->head, ':')) != NULL && colon[1] != '\0' &&
                    colon[1 + strspn (colon + 1, MODIFIERS)] == '\0';
       *colon = '\0')
    g_string_prepend (modifiers, colon + 1);
  if (item->head[0] == '\0')
    return REFUSE (_ ("“%s” names no event."), text);

  if (n_parts == 3) {
    g_auto (GStrv) terms = g_strsplit (parts[1], ",", -1);

    for (char **term = terms; *term != NULL; term++)
      if (!take_term (item, g_strstrip (*term), others, error))
        return FALSE;
    g_string_append (modifiers, parts[2] + (parts[2][0] == ':'));
  }
  g_string_append (modifiers, group_modifiers);
  item->terms = g_strv_builder_end (others);
  item->modifiers = g_strdup (modifiers->str);
  if (strspn (modifiers->str, MODIFIERS) != modifiers->len ||
      count_letter (modifiers->str, 'p') > MAX_PRECISE)
    return REFUSE (_ ("“%s” cannot have the modifiers “%s”. There are u, k, h, G, H and up to "
                      "three of p."),
                   item->head, modifiers->str);
  return TRUE;
}

static gboolean
add_items (GPtrArray *items, const char *piece, guint *n_groups, GError **error)
{
  const char *closing = piece[0] == '{' ? strrchr (piece, '}') : NULL;
  g_autofree char *inside =
      closing != NULL ? g_strndup (piece + 1, (gsize) (closing - piece - 1)) : g_strdup (piece);
  g_auto (GStrv) members = ember_event_list_split (inside);
  const char *modifiers = closing != NULL ? closing + 1 + (closing[1] == ':') : "";
  guint group = closing != NULL ? ++*n_groups : 0;

  for (char **member = members; *member != NULL; member++) {
    EmberEventItem *item = g_new0 (EmberEventItem, 1);

    g_ptr_array_add (items, item);
    item->group = group;
    if (!parse_item (item, *member, modifiers, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
parse_list (GPtrArray *items, const char *text, GError **error)
{
  guint n_groups = 0;

  if (!g_utf8_validate (text, -1, NULL))
    return REFUSE (_ ("The list of events is not valid UTF-8."));

  g_auto (GStrv) pieces = ember_event_list_split (text);
  for (char **piece = pieces; *piece != NULL; piece++)
    if (!add_items (items, *piece, &n_groups, error))
      return FALSE;
  return items->len > 0 || REFUSE (_ ("The list of events is empty."));
}

GPtrArray *
ember_event_items_parse (const char *text, GError **error)
{
  g_autoptr (GPtrArray) items = g_ptr_array_new_with_free_func (free_item);

  return parse_list (items, text, error) ? g_steal_pointer (&items) : NULL;
}

/* Naming some of @letters leaves out the others, each by its flag from @first_flag on. */
static gboolean
exclude_others (const char *modifiers, const char *letters, guint first_flag, EmberEventSpec *spec)
{
  if (strpbrk (modifiers, letters) == NULL)
    return FALSE;
  for (guint flag = first_flag; *letters != '\0'; letters++, flag <<= 1)
    spec->flags = (uint16_t) (strchr (modifiers, *letters) != NULL ? spec->flags & ~flag
                                                                   : spec->flags | flag);
  return TRUE;
}

gboolean
ember_event_item_apply (const EmberEventItem *item, EmberEventSpec *spec)
{
  if (item->period != 0 || item->frequency_hz != 0) {
    spec->period = item->period;
    spec->frequency_hz = item->frequency_hz;
  }
  spec->precise = (uint16_t) MAX (spec->precise, count_letter (item->modifiers, 'p'));
  exclude_others (item->modifiers, "HG", EMBER_SPEC_NO_HOST, spec);
  return exclude_others (item->modifiers, "ukh", EMBER_SPEC_NO_USER, spec) ||
         (spec->flags & (EMBER_SPEC_NO_USER | EMBER_SPEC_NO_KERNEL)) != 0;
}
