/* Folded stacks, as flame graph scripts read them: "thread;root;…;leaf WEIGHT". */
#include "analysis/nodes.h"
#include "analysis/text.h"
#include "export/formats.h"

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

/* Inverted, the thread still comes first. */
static void
spell_stack (const Folding *folding, EmberNodeId leaf, gboolean inverted, GPtrArray *frames,
             GString *line)
{
  const EmberNode *nodes = folding->array.nodes;

  g_string_truncate (line, 0);
  g_ptr_array_set_size (frames, 0);
  for (EmberNodeId id = leaf; id != EMBER_ROOT_NODE; id = nodes[id].parent) {
    char *label = folding->labels->pdata[nodes[id].subject];
    if (folding->is_thread[id])
      g_string_append (line, label);
    else
      g_ptr_array_add (frames, label);
  }
  for (guint i = 0; i < frames->len; i++) {
    if (line->len > 0)
      g_string_append_c (line, ';');
    g_string_append (line, frames->pdata[inverted ? i : frames->len - 1 - i]);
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

  g_autoptr (GPtrArray) frames = g_ptr_array_new ();
  g_autoptr (GString) line = g_string_new (NULL);
  for (EmberNodeId id = 1; id < folding.array.len && ember_export_goes_on (export, out); id++) {
    if (weights[id] == 0)
      continue;
    spell_stack (&folding, id, query->inverted, frames, line);
    fprintf (out, "%s %" G_GUINT64_FORMAT "\n", line->str, weights[id]);
  }
  ember_node_array_clear (&folding.array);
}
