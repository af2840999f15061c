/* Folded stacks, as flame graph scripts read them: "thread;root;…;leaf WEIGHT". */
#include "analysis/nodes.h"
#include "analysis/text.h"
#include "export/formats.h"
#include "export/quoting.h"

/* The call tree again, with one node for all that would be spelt alike: threads with one name, or a
 * function that was inlined into two modules. So no two lines have the same stack. */
typedef struct {
  EmberNodeArray array; /* subjects are places in @labels */
  GPtrArray *labels;
  GHashTable *place_of_label;
  guint64 *weights;  /* by node */
  guint8 *is_thread; /* by node */
} Folding;

static guint32
add_label (Folding *folding, const char *name, gboolean in_kernel)
{
  g_autoptr (GString) label = g_string_new (NULL);
  gpointer place;

  ember_text_append_printable (label, *name != '\0' ? name : "[unknown]");
  g_strdelimit (label->str, ";", ':');
  if (in_kernel)
    g_string_append (label, "_[k]");
  if (g_hash_table_lookup_extended (folding->place_of_label, label->str, NULL, &place))
    return GPOINTER_TO_UINT (place);

  char *copy = g_strdup (label->str);
  g_hash_table_insert (folding->place_of_label, copy, GUINT_TO_POINTER (folding->labels->len));
  g_ptr_array_add (folding->labels, copy);
  return folding->labels->len - 1;
}

static void
fold (Folding *folding, const EmberCallTree *tree)
{
  const EmberProfile *profile = tree->profile;
  g_autofree guint32 *label_of_function =
      g_new0 (guint32, profile->names->n_functions); /* plus 1 */
  g_autofree EmberNodeId *folded = g_new0 (EmberNodeId, tree->n_nodes);
  g_auto (EmberPairIndex) index = { 0 };
  gboolean has_threads = FALSE;

  /* Not by their number: each set of a pprof file's labels has a nameless one. */
  for (EmberThreadId id = 0; id < profile->n_threads; id++)
    has_threads |= *profile->threads[id].name != '\0';

  for (EmberNodeWalk walk = { .nodes = tree->nodes, .total = tree->total };
       ember_node_walk_next (&walk);) {
    const EmberNode *node = &tree->nodes[walk.node];
    gboolean is_thread = node->kind == EMBER_NODE_THREAD;
    guint32 label;

    if (walk.leaving || node->kind == EMBER_NODE_PROCESS || (is_thread && !has_threads))
      continue;
    if (is_thread) {
      label = add_label (folding, profile->threads[node->subject].name, FALSE);
    } else {
      const EmberFunction *function = &profile->names->functions[node->subject];
      if (label_of_function[node->subject] == 0)
        label_of_function[node->subject] =
            1 + add_label (folding, function->name,
                           profile->modules[function->module].kind == EMBER_MODULE_KERNEL);
      label = label_of_function[node->subject] - 1;
    }

    EmberNodeId id =
        ember_node_array_add_call (&folding->array, &index, folded[node->parent], label, FALSE);
    folded[walk.node] = id;
    folding->weights[id] += tree->self[walk.node];
    folding->is_thread[id] = is_thread != FALSE;
  }
}

/* The line before, of which the next mostly keeps all but the end. */
typedef struct {
  GString *text; /* each label is followed by a semicolon */
  GArray *nodes; /* by depth, less 1 */
  GArray *ends;  /* of their labels, with the semicolon */
} Line;

static void
spell_stack (const Folding *folding, EmberNodeId leaf, Line *line)
{
  const EmberNode *nodes = folding->array.nodes;
  guint n_old = line->nodes->len, depth = nodes[leaf].depth, n_kept = depth;
  EmberNodeId *path = (EmberNodeId *) g_array_set_size (line->nodes, depth)->data;
  gsize *ends = (gsize *) g_array_set_size (line->ends, depth)->data;

  for (EmberNodeId id = leaf; n_kept > 0 && (n_kept > n_old || path[n_kept - 1] != id);
       id = nodes[id].parent)
    path[--n_kept] = id;
  g_string_truncate (line->text, n_kept > 0 ? ends[n_kept - 1] : 0);
  for (guint i = n_kept; i < depth; i++) {
    g_string_append (line->text, folding->labels->pdata[nodes[path[i]].subject]);
    ends[i] = g_string_append_c (line->text, ';')->len;
  }
}

/* Inverted, the thread still comes first. */
static void
write_line (const Folding *folding, const Line *line, gboolean inverted, FILE *out)
{
  const gsize *ends = (const gsize *) line->ends->data;
  guint n = line->nodes->len;
  guint n_threads = n > 0 && folding->is_thread[g_array_index (line->nodes, EmberNodeId, 0)];

  if (!inverted)
    fwrite_unlocked (line->text->str, 1, MAX (line->text->len, 1) - 1, out);
  for (guint i = 0; inverted && i < n; i++) {
    guint place = i < n_threads ? i : n - 1 - (i - n_threads);
    gsize start = place > 0 ? ends[place - 1] : 0;

    fwrite_unlocked (line->text->str + start, 1, ends[place] - start - (i + 1 == n), out);
  }
}

void
ember_export_write_folded (const EmberExport *export, FILE *out)
{
  EmberQuery *query = export->query;
  /* Each line is turned over by itself, because a huge inverted tree leaves callers out. */
  g_autoptr (EmberQuery) upright = ember_query_with_inverted (query, FALSE);
  g_autoptr (EmberQuery) by_thread = ember_query_with_grouping (upright, EMBER_GROUP_THREADS);
  g_autoptr (EmberCallTree) tree = ember_export_build_tree (export, by_thread);

  if (tree == NULL)
    return;

  g_autoptr (GPtrArray) labels = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GHashTable) place_of_label = g_hash_table_new (g_str_hash, g_str_equal);
  g_autofree guint64 *weights = g_new0 (guint64, tree->n_nodes);
  g_autofree guint8 *is_thread = g_new0 (guint8, tree->n_nodes);
  Folding folding = {
    .labels = labels, .place_of_label = place_of_label, .weights = weights, .is_thread = is_thread
  };
  ember_node_array_init (&folding.array);
  fold (&folding, tree);

  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (GArray) path = g_array_new (FALSE, FALSE, sizeof (EmberNodeId));
  g_autoptr (GArray) ends = g_array_new (FALSE, FALSE, sizeof (gsize));
  Line line = { text, path, ends };
  for (EmberNodeId id = 1; id < folding.array.len && ember_export_goes_on (export, out); id++) {
    if (weights[id] == 0)
      continue;
    spell_stack (&folding, id, &line);
    write_line (&folding, &line, query->inverted, out);
    putc_unlocked (' ', out);
    ember_print_number (out, weights[id]);
    putc_unlocked ('\n', out);
  }
  ember_node_array_clear (&folding.array);
}
