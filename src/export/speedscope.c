/* speedscope's own format: a sampled profile for each thread, the heaviest first. */
#include "analysis/rows.h"
#include "config.h"
#include "export/formats.h"
#include "export/quoting.h"
#include "export/thread-samples.h"

typedef struct {
  gsize start; /* in the writer's text */
  gsize length;
} Spelling;

/* Past this, stacks are spelt anew for each sample. */
#define MAX_KEPT_TEXT ((gsize) 64 << 20)
#define LOOK_AHEAD ((gsize) 4) /* samples */

typedef struct {
  const EmberExport *export;
  const EmberCallTree *tree;
  FILE *out;
  GArray *frames;             /* the EmberFunctionIds that stacks have referred to */
  guint32 *frame_of_function; /* plus 1 */
  Spelling *spellings;        /* by node; without a length until one is kept */
  GString *text;              /* their frames, each followed by a comma */
  GArray *pending;
} Writer;

static void
append_kept (GString *text, Spelling kept)
{
  gsize end = text->len;

  g_string_set_size (text, end + kept.length);
  memcpy (text->str + end, text->str + kept.start, kept.length);
}

/* Only the frames below the nearest caller that is kept have to be looked up. */
static Spelling
spell_stack (Writer *self, EmberNodeId leaf)
{
  const EmberNode *nodes = self->tree->nodes;
  gboolean inverted = self->export->query->inverted;
  gsize start = self->text->len;
  EmberNodeId known = leaf;

  g_array_set_size (self->pending, 0);
  for (; known != EMBER_ROOT_NODE && self->spellings[known].length == 0;
       known = nodes[known].parent)
    g_array_append_val (self->pending, known);

  if (!inverted)
    append_kept (self->text, self->spellings[known]);
  for (guint i = 0, n = self->pending->len; i < n; i++) {
    EmberNodeId id = g_array_index (self->pending, EmberNodeId, inverted ? i : n - 1 - i);
    guint32 *frame = &self->frame_of_function[nodes[id].subject];
    char digits[EMBER_MAX_DIGITS + 1] = { [EMBER_MAX_DIGITS] = ',' };

    if (*frame == 0)
      *frame = g_array_append_val (self->frames, nodes[id].subject)->len;

    const char *first = ember_spell_number (digits + EMBER_MAX_DIGITS, *frame - 1);
    g_string_append_len (self->text, first, digits + sizeof digits - first);
    if (!inverted && start < MAX_KEPT_TEXT)
      self->spellings[id] = (Spelling){ start, self->text->len - start };
  }
  if (inverted)
    append_kept (self->text, self->spellings[known]);
  return (Spelling){ start, self->text->len - start };
}

static void
write_stack (Writer *self, EmberNodeId leaf)
{
  gsize n_kept = self->text->len;
  Spelling spelling =
      self->spellings[leaf].length > 0 ? self->spellings[leaf] : spell_stack (self, leaf);

  fputs_unlocked ("\n[", self->out);
  fwrite_unlocked (self->text->str + spelling.start, 1, MAX (spelling.length, 1) - 1, self->out);
  putc_unlocked (']', self->out);
  if (n_kept < MAX_KEPT_TEXT)
    self->spellings[leaf] = spelling;
  else
    g_string_truncate (self->text, n_kept);
}

static char *
name_thread (const EmberProfile *profile, EmberThreadId id)
{
  const EmberThread *thread = &profile->threads[id];
  const char *process = profile->processes[thread->process].name;
  GString *name = g_string_new (*thread->name != '\0' ? thread->name : process);

  if (name->len == 0)
    g_string_assign (name, ember_export_get_title (profile));
  else if (*process != '\0' && !g_str_equal (name->str, process))
    g_string_printf (name, "%s: %s", process, thread->name);
  if (thread->tid > 0)
    g_string_append_printf (name, " (%d)", thread->tid);
  return g_string_free (name, FALSE);
}

/* Samples that follow each other with the same stack are drawn as one, and so are written as one.
 */
static void
write_thread (Writer *self, EmberThreadId id, const EmberThreadSamples *thread)
{
  static const char *const units[EMBER_N_UNITS] = { "nanoseconds", "bytes", "none" };
  const EmberProfile *profile = self->tree->profile;
  g_autofree char *name = name_thread (profile, id);
  g_autoptr (GArray) weights = g_array_new (FALSE, FALSE, sizeof (guint64));
  EmberNodeId previous = EMBER_NONE;
  FILE *out = self->out;

  fputs ("\n{\"type\":\"sampled\",\"name\":", out);
  ember_print_json_string (out, name);
  fprintf (out,
           ",\"unit\":\"%s\",\"startValue\":0,\"endValue\":%" G_GUINT64_FORMAT ",\"samples\":[",
           units[profile->metrics[self->tree->query->metric].unit], thread->weight);

  /* In a loop of their own, these cache misses overlap. */
  g_autofree EmberNodeId *nodes = g_new (EmberNodeId, thread->len);
  for (gsize i = 0; i < thread->len; i++)
    nodes[i] = ember_call_tree_get_sample_node (self->tree, thread->samples[i].series,
                                                thread->samples[i].row);
  for (gsize i = 0; i < thread->len && ember_export_goes_on (self->export, out); i++) {
    const EmberThreadSample *sample = &thread->samples[i];
    EmberNodeId node = nodes[i];

    if (i + 2 * LOOK_AHEAD < thread->len) {
      __builtin_prefetch (&self->spellings[nodes[i + 2 * LOOK_AHEAD]]);
      __builtin_prefetch (self->text->str + self->spellings[nodes[i + LOOK_AHEAD]].start);
    }
    if (node == previous) {
      g_array_index (weights, guint64, weights->len - 1) += sample->weight;
    } else if (sample->weight > 0) {
      ember_json_separate (out, weights->len);
      write_stack (self, node);
      g_array_append_val (weights, sample->weight);
      previous = node;
    }
  }
  fputs ("],\n\"weights\":[", out);
  for (guint i = 0; i < weights->len; i++) {
    ember_json_separate (out, i);
    ember_print_number (out, g_array_index (weights, guint64, i));
  }
  fputs ("]}", out);
}

static void
write_frames (Writer *self)
{
  const EmberNames *names = self->tree->profile->names;
  FILE *out = self->out;

  for (guint i = 0; i < self->frames->len; i++) {
    const EmberFunction *function = &names->functions[g_array_index (self->frames, guint32, i)];

    ember_json_separate (out, i);
    fputs ("\n{\"name\":", out);
    ember_print_json_string (out, function->name);
    /* speedscope colours by file. */
    fputs (",\"file\":", out);
    ember_print_json_string (out, function->file != EMBER_NONE ? names->files[function->file]
                                                               : function->module_name);
    if (function->line > 0)
      fprintf (out, ",\"line\":%u", function->line);
    fputc ('}', out);
  }
}

static int
compare_weights (gconstpointer a, gconstpointer b, gpointer data)
{
  const EmberThreadSamples *threads = data;

  return EMBER_COMPARE (threads[*(const guint32 *) b].weight, threads[*(const guint32 *) a].weight);
}

void
ember_export_write_speedscope (const EmberExport *export, FILE *out)
{
  const EmberProfile *profile = export->profile;
  g_autoptr (EmberQuery) upright = ember_query_with_inverted (export->query, FALSE);
  g_autoptr (EmberQuery) query = ember_query_with_grouping (upright, EMBER_GROUP_NOTHING);
  g_autoptr (EmberCallTree) tree = ember_export_build_tree (export, query);

  if (tree == NULL)
    return;

  g_autofree EmberThreadSamples *threads = ember_list_thread_samples (profile, query);
  g_autofree guint32 *frame_of_function = g_new0 (guint32, profile->names->n_functions);
  g_autoptr (GArray) order = g_array_new (FALSE, FALSE, sizeof (EmberThreadId));
  g_autoptr (GArray) frames = g_array_new (FALSE, FALSE, sizeof (guint32));
  g_autoptr (GArray) pending = g_array_new (FALSE, FALSE, sizeof (EmberNodeId));
  g_autofree Spelling *spellings = g_new0 (Spelling, tree->n_nodes);
  g_autoptr (GString) text = g_string_new (NULL);
  Writer self = { export, tree, out, frames, frame_of_function, spellings, text, pending };

  for (EmberThreadId id = 0; id < profile->n_threads; id++)
    if (threads[id].weight > 0)
      g_array_append_val (order, id);
  g_array_sort_with_data (order, compare_weights, threads);

  fputs ("{\"$schema\":\"https://www.speedscope.app/file-format-schema.json\","
         "\"exporter\":\"Emberline " EMBER_VERSION "\",\"activeProfileIndex\":0,\"name\":",
         out);
  ember_print_json_string (out, ember_export_get_title (profile));
  fputs (",\"profiles\":[", out);
  for (guint i = 0; i < order->len; i++) {
    EmberThreadId id = g_array_index (order, EmberThreadId, i);

    ember_json_separate (out, i);
    write_thread (&self, id, &threads[id]);
  }
  fputs ("],\n\"shared\":{\"frames\":[", out);
  write_frames (&self);
  fputs ("]}}\n", out);
}
