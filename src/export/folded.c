/* Folded stacks, as flame graph scripts read them: "thread;root;…;leaf WEIGHT". */
#include <stdlib.h>

#include "analysis/nodes.h"
#include "analysis/rows.h"
#include "analysis/text.h"
#include "export/formats.h"
#include "export/quoting.h"
#include "export/thread-samples.h"

/* The call tree again, with one node for all that would be spelt alike, as a function that was
 * inlined into two modules. So no two lines have the same stack. */
typedef struct {
  const EmberExport *export;
  const EmberCallTree *tree;
  EmberNodeArray array; /* subjects are places in @labels */
  EmberNodeId *folded;  /* by node of the tree */
  GPtrArray *labels;
  GHashTable *place_of_label;

  /* Of the threads with one name. */
  guint64 *weights; /* by node */
  GArray *leaves;   /* the nodes that have any */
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
fold (Folding *folding)
{
  const EmberCallTree *tree = folding->tree;
  const EmberProfile *profile = tree->profile;
  g_autofree guint32 *label_of_function =
      g_new0 (guint32, profile->names->n_functions); /* plus 1 */
  g_auto (EmberPairIndex) index = { 0 };

  for (EmberNodeWalk walk = { .nodes = tree->nodes, .total = tree->total };
       ember_node_walk_next (&walk);) {
    const EmberNode *node = &tree->nodes[walk.node];
    const EmberFunction *function = &profile->names->functions[node->subject];
    guint32 *label = &label_of_function[node->subject];

    if (walk.leaving)
      continue;
    if (*label == 0)
      *label = 1 + add_label (folding, function->name,
                              profile->modules[function->module].kind == EMBER_MODULE_KERNEL);
    folding->folded[walk.node] = ember_node_array_add_call (
        &folding->array, &index, folding->folded[node->parent], *label - 1, FALSE);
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

static void
write_stack (const Line *line, gboolean inverted, FILE *out)
{
  const gsize *ends = (const gsize *) line->ends->data;

  if (!inverted)
    fwrite_unlocked (line->text->str, 1, MAX (line->text->len, 1) - 1, out);
  for (guint i = line->ends->len; inverted && i-- > 0;) {
    gsize start = i > 0 ? ends[i - 1] : 0;

    fwrite_unlocked (line->text->str + start, 1, ends[i] - start - (i == 0), out);
  }
}

static void
add_samples (Folding *folding, const EmberThreadSamples *thread)
{
  for (gsize i = 0; i < thread->len; i++) {
    const EmberThreadSample *sample = &thread->samples[i];
    EmberNodeId leaf =
        folding
            ->folded[ember_call_tree_get_sample_node (folding->tree, sample->series, sample->row)];

    if (folding->weights[leaf] == 0 && sample->weight > 0)
      g_array_append_val (folding->leaves, leaf);
    folding->weights[leaf] += sample->weight;
  }
}

static int
compare_ids (gconstpointer a, gconstpointer b)
{
  return EMBER_COMPARE (*(const guint32 *) a, *(const guint32 *) b);
}

static void
sort_leaves (Folding *folding)
{
  EmberNodeId *leaves = (EmberNodeId *) folding->leaves->data;

  if (folding->leaves->len < folding->array.len / 64) {
    g_array_sort (folding->leaves, compare_ids);
    return;
  }
  for (EmberNodeId id = 0, n = 0; id < folding->array.len && n < folding->leaves->len; id++)
    if (folding->weights[id] != 0)
      leaves[n++] = id;
}

/* Also inverted, @thread comes first. It is NULL if no thread has a name. */
static void
write_lines (Folding *folding, const char *thread, Line *line, FILE *out)
{
  sort_leaves (folding);
  for (guint i = 0; i < folding->leaves->len && ember_export_goes_on (folding->export, out); i++) {
    EmberNodeId leaf = g_array_index (folding->leaves, EmberNodeId, i);

    spell_stack (folding, leaf, line);
    if (thread != NULL)
      fputs_unlocked (thread, out);
    if (thread != NULL && leaf != EMBER_ROOT_NODE)
      putc_unlocked (';', out);
    write_stack (line, folding->export->query->inverted, out);
    putc_unlocked (' ', out);
    ember_print_number (out, folding->weights[leaf]);
    putc_unlocked ('\n', out);
    folding->weights[leaf] = 0;
  }
  g_array_set_size (folding->leaves, 0);
}

typedef struct {
  const char *label; /* the one copy of its text */
  EmberThreadId id;
} Thread;

static int
compare_threads (gconstpointer a, gconstpointer b)
{
  return strcmp (((const Thread *) a)->label, ((const Thread *) b)->label);
}

static void
write_threads (Folding *folding, FILE *out)
{
  const EmberProfile *profile = folding->tree->profile;
  g_autofree EmberThreadSamples *samples =
      ember_list_thread_samples (profile, folding->tree->query);
  g_autofree Thread *threads = g_new0 (Thread, (gsize) profile->n_threads + 1);
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (GArray) path = g_array_new (FALSE, FALSE, sizeof (EmberNodeId));
  g_autoptr (GArray) ends = g_array_new (FALSE, FALSE, sizeof (gsize));
  Line line = { text, path, ends };
  gboolean has_names = FALSE;

  /* Not by their number: each set of a pprof file's labels has a nameless one. */
  for (EmberThreadId id = 0; id < profile->n_threads; id++) {
    guint32 label = add_label (folding, profile->threads[id].name, FALSE);

    threads[id] = (Thread){ folding->labels->pdata[label], id };
    has_names |= *profile->threads[id].name != '\0';
  }
  qsort (threads, profile->n_threads, sizeof *threads, compare_threads);

  for (guint32 i = 0; i < profile->n_threads && ember_export_goes_on (folding->export, out); i++) {
    add_samples (folding, &samples[threads[i].id]);
    if (threads[i + 1].label != threads[i].label)
      write_lines (folding, has_names ? threads[i].label : NULL, &line, out);
  }
}

void
ember_export_write_folded (const EmberExport *export, FILE *out)
{
  /* Each line is turned over by itself, because a huge inverted tree leaves callers out. */
  g_autoptr (EmberQuery) upright = ember_query_with_inverted (export->query, FALSE);
  g_autoptr (EmberQuery) query = ember_query_with_grouping (upright, EMBER_GROUP_NOTHING);
  g_autoptr (EmberCallTree) tree = ember_export_build_tree (export, query);

  if (tree == NULL)
    return;

  g_autofree EmberNodeId *folded = g_new0 (EmberNodeId, tree->n_nodes);
  g_autoptr (GPtrArray) labels = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GHashTable) place_of_label = g_hash_table_new (g_str_hash, g_str_equal);
  g_autofree guint64 *weights = g_new0 (guint64, tree->n_nodes);
  g_autoptr (GArray) leaves = g_array_new (FALSE, FALSE, sizeof (EmberNodeId));
  Folding folding = { export, tree, { 0 }, folded, labels, place_of_label, weights, leaves };

  ember_node_array_init (&folding.array);
  fold (&folding);
  write_threads (&folding, out);
  ember_node_array_clear (&folding.array);
}
