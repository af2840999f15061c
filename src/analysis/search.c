#include "analysis/search.h"

static void
add_up_matches (EmberSearch *search, const EmberCallTree *tree)
{
  g_autofree guint8 *below = ember_call_tree_mark_below (tree, search->matches);
  g_autofree guint8 *counted = g_new0 (guint8, tree->profile->names->n_functions);

  for (EmberNodeId id = 0; id < tree->n_nodes; id++) {
    EmberFunctionId function = tree->nodes[id].subject;

    if (!below[id] || tree->total[id] == 0)
      continue;
    search->weight += tree->self[id];
    if (search->matches[function] && !counted[function]) {
      counted[function] = TRUE;
      search->n_matches++;
    }
  }
}

EmberSearch *
ember_search_new (const EmberCallTree *tree, const char *text, gboolean regex, GError **error)
{
  const EmberNames *names = tree->profile->names;
  g_autofree char *pattern = regex ? g_strdup (text) : g_regex_escape_string (text, -1);
  g_autoptr (GRegex) compiled = g_regex_new (pattern, G_REGEX_CASELESS, 0, error);

  if (compiled == NULL)
    return NULL;

  EmberSearch *search = g_atomic_rc_box_new0 (EmberSearch);
  search->matches = g_new0 (guint8, names->n_functions);
  for (EmberFunctionId id = 0; *text != '\0' && id < names->n_functions; id++)
    search->matches[id] = g_regex_match (compiled, names->functions[id].name, 0, NULL) != FALSE;
  add_up_matches (search, tree->top_down);
  return search;
}

EmberSearch *
ember_search_ref (EmberSearch *search)
{
  return g_atomic_rc_box_acquire (search);
}

static void
search_clear (gpointer data)
{
  EmberSearch *search = data;

  g_free (search->matches);
}

void
ember_search_unref (EmberSearch *search)
{
  g_atomic_rc_box_release_full (search, search_clear);
}
