/* Call trees from text, and their nodes by path. */
#pragma once

#include "analysis/call-tree.h"
#include "support/profile-text.h"

static inline EmberCallTree *
tree_from_text (const char *text, gboolean inverted)
{
  g_autoptr (EmberProfile) profile = profile_from_text (text);
  g_autoptr (EmberAnalyzer) analyzer = ember_analyzer_new (profile);
  g_autoptr (EmberQuery) all = ember_query_new ();
  g_autoptr (EmberQuery) query = ember_query_with_inverted (all, inverted);

  return ember_analyzer_build_tree (analyzer, query, NULL);
}

static inline EmberCallTree *
tree_of_range (EmberAnalyzer *analyzer, gint64 from_ns, gint64 to_ns)
{
  g_autoptr (EmberQuery) all = ember_query_new ();
  g_autoptr (EmberQuery) query = ember_query_with_range (all, from_ns, to_ns);

  return ember_analyzer_build_tree (analyzer, query, NULL);
}

/* @path is like "main;parse". */
static inline EmberNodeId
node_at (const EmberCallTree *tree, const char *path)
{
  g_auto (GStrv) names = g_strsplit (path, ";", -1);
  EmberNodeId node = EMBER_ROOT_NODE;

  for (char **name = names; *name != NULL; name++) {
    node = tree->nodes[node].first_child;
    while (node != EMBER_NONE && !g_str_equal (ember_call_tree_get_name (tree, node), *name))
      node = tree->nodes[node].next_sibling;
    g_assert_cmpuint (node, !=, EMBER_NONE);
  }
  return node;
}
