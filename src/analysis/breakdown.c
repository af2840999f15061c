#include "analysis/breakdown.h"

#include "analysis/call-paths.h"
#include "analysis/rows.h"
#include "analysis/samples.h"
#include "analysis/shape.h"

GArray *
ember_breakdown_by_module (const EmberCallTree *tree)
{
  const EmberNames *names = tree->profile->names;
  g_autofree guint32 *first_of_module = g_new (guint32, names->n_functions);
  g_auto (EmberPairIndex) index = { 0 };

  /* Module names are interned, so their addresses stand for them. */
  for (EmberFunctionId id = 0; id < names->n_functions; id++)
    first_of_module[id] = ember_pair_index_intern (&index, names->functions[id].module,
                                                   (guintptr) names->functions[id].module_name, id);
  return ember_rows_for_groups (tree, first_of_module, names->n_functions);
}

enum {
  COUNTS_IN_TOTAL = 1,
  COUNTS_IN_SELF = 2,
};

/* By top-down node: how a sample that ends there counts for @functions. */
static guint8 *
classify_nodes (const EmberCallTree *tree, const EmberIdSet *functions)
{
  g_autofree guint8 *chosen = ember_id_set_to_flags (functions, tree->profile->names->n_functions);
  guint8 *counts = ember_call_tree_mark_below (tree, chosen);

  for (EmberNodeId id = 0; id < tree->top_down->n_nodes; id++)
    if (counts[id])
      counts[id] =
          COUNTS_IN_TOTAL | (chosen[tree->top_down->nodes[id].subject] ? COUNTS_IN_SELF : 0);
  return counts;
}

/* @charged_nodes is for a wait, and NULL for a sample. */
static inline guint
classify_row (const guint8 *counts, const EmberNodeId *charged_nodes, EmberNodeId node)
{
  return charged_nodes == NULL
             ? counts[node]
             : (counts[node] & COUNTS_IN_TOTAL) | (counts[charged_nodes[node]] & COUNTS_IN_SELF);
}

static inline void
add_to_row (EmberCostRow *row, guint counts, guint64 weight)
{
  row->total += counts & COUNTS_IN_TOTAL ? weight : 0;
  row->self += counts & COUNTS_IN_SELF ? weight : 0;
}

GArray *
ember_breakdown (const EmberCallTree *tree, EmberBreakdownKey key, const EmberIdSet *functions)
{
  const EmberProfile *profile = tree->profile;
  g_autofree guint8 *counts = functions != NULL ? classify_nodes (tree, functions) : NULL;
  GArray *rows = ember_rows_new (key == EMBER_BY_CPU      ? EMBER_NO_CPU + 1
                                 : key == EMBER_BY_THREAD ? profile->n_threads
                                                          : profile->n_processes);
  g_auto (EmberSampleWalk) walk;

  ember_sample_walk_init_for_tree (&walk, tree, tree->query);
  while (ember_sample_walk_next (&walk)) {
    const EmberNodeId *nodes = counts != NULL ? ember_sample_walk_find_nodes (&walk) : NULL;
    const EmberNodeId *charged_nodes =
        walk.series->holds_waits ? ember_call_tree_get_shape (tree)->charged_nodes : NULL;

    for (guint i = 0; i < walk.len; i++) {
      gsize row = walk.rows[i];
      guint32 id = key == EMBER_BY_CPU ? walk.series->cpu[row] : walk.series->thread[row];

      if (key == EMBER_BY_PROCESS)
        id = profile->threads[id].process;
      add_to_row (ember_row (rows, id),
                  counts != NULL ? classify_row (counts, charged_nodes, nodes[i])
                                 : COUNTS_IN_TOTAL | COUNTS_IN_SELF,
                  walk.weights[i]);
    }
  }
  return ember_rows_finish (rows, EMBER_SORT_TOTAL);
}

EmberCostRow
ember_breakdown_sum (const EmberCallTree *tree, const EmberIdSet *functions)
{
  g_autofree guint8 *counts = classify_nodes (tree, functions);
  EmberCostRow sum = { .id = EMBER_NONE };

  for (EmberNodeId id = 0; id < tree->top_down->n_nodes; id++) {
    add_to_row (&sum, counts[id] & COUNTS_IN_TOTAL, tree->top_down->self[id]);
    add_to_row (&sum, counts[id] & COUNTS_IN_SELF, tree->top_down->charged[id]);
  }
  return sum;
}

/* The stacks with nothing left in them but the lines of the chosen functions. A line then takes the
 * place of a function, and recursion through it is found in the same way. */
typedef struct {
  EmberNodeArray array; /* subjects are places in @rows */
  EmberPairIndex calls;
  EmberPairIndex lines;
  GArray *rows;
} LineTree;

static EmberNodeId
add_line (LineTree *lines, EmberNodeId parent, const EmberLocation *location)
{
  EmberLineRow row = { .file = EMBER_NONE };

  if (location->file != EMBER_NONE && location->line != 0)
    row = (EmberLineRow){ .file = location->file, .line = location->line };

  guint32 place = ember_pair_index_intern (&lines->lines, row.file, row.line, lines->rows->len);
  if (place == lines->rows->len)
    g_array_append_val (lines->rows, row);
  return ember_node_array_add_call (&lines->array, &lines->calls, parent, place, FALSE);
}

static int
compare_lines (gconstpointer a, gconstpointer b)
{
  const EmberLineRow *row_a = a;
  const EmberLineRow *row_b = b;

  if (row_a->total != row_b->total)
    return EMBER_COMPARE (row_b->total, row_a->total);
  return EMBER_COMPARE (row_a->line, row_b->line);
}

GArray *
ember_breakdown_by_line (const EmberCallTree *tree, const EmberIdSet *functions)
{
  const EmberProfile *profile = tree->profile;
  g_autofree guint8 *chosen = ember_id_set_to_flags (functions, profile->names->n_functions);
  g_auto (EmberCallPaths) paths = { 0 };
  GArray *rows = g_array_new (FALSE, FALSE, sizeof (EmberLineRow));
  LineTree lines = { .rows = rows };

  ember_call_paths_init (&paths, profile, tree->query, EMBER_PATHS_OF_LOCATIONS, NULL);
  const EmberNode *calls = paths.paths.nodes;
  const EmberLocation *locations = profile->names->locations;
  g_autofree EmberNodeId *node_of_path = g_new0 (EmberNodeId, paths.paths.len);

  ember_node_array_init (&lines.array);
  for (EmberNodeId id = 1; id < paths.paths.len; id++) {
    const EmberLocation *location = &locations[calls[id].subject];
    EmberNodeId node = node_of_path[calls[id].parent];

    node_of_path[id] = chosen[location->function] ? add_line (&lines, node, location) : node;
  }
  ember_node_array_link (&lines.array, NULL, 0, rows->len);

  g_autofree guint64 *total = g_new0 (guint64, lines.array.len);
  g_autofree guint64 *ending = NULL;
  g_autofree guint64 *charged = ember_call_paths_weigh (&paths, tree, &ending);
  for (EmberNodeId path = 1; path < paths.paths.len; path++) {
    EmberNodeId node = node_of_path[path];

    total[node] += ending[path];
    if (chosen[locations[calls[path].subject].function])
      g_array_index (rows, EmberLineRow, lines.array.nodes[node].subject).self += charged[path];
  }
  ember_nodes_add_up (lines.array.nodes, lines.array.len, total);
  for (EmberNodeId id = 1; id < lines.array.len; id++)
    if (!lines.array.nodes[id].recursive)
      g_array_index (rows, EmberLineRow, lines.array.nodes[id].subject).total += total[id];

  ember_node_array_clear (&lines.array);
  ember_pair_index_clear (&lines.calls);
  ember_pair_index_clear (&lines.lines);

  g_array_sort (rows, compare_lines);
  while (rows->len > 0 && g_array_index (rows, EmberLineRow, rows->len - 1).total == 0)
    g_array_set_size (rows, rows->len - 1);
  return rows;
}
