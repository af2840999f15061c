/* speedscope's own format: a sampled profile for each thread, the heaviest first. */
#include "analysis/rows.h"
#include "config.h"
#include "export/formats.h"
#include "export/quoting.h"
#include "export/thread-samples.h"

typedef struct {
  const EmberExport *export;
  const EmberCallTree *tree;
  FILE *out;
  GArray *frames;             /* the EmberFunctionIds that stacks have referred to */
  guint32 *frame_of_function; /* plus 1 */
  GArray *stack;
  GString *text;
} Writer;

static void
append_number (GString *text, guint32 number)
{
  char digits[10];
  gsize first = sizeof digits;

  do
    digits[--first] = (char) ('0' + number % 10);
  while ((number /= 10) > 0);
  g_string_append_len (text, digits + first, (gssize) (sizeof digits - first));
}

static void
write_stack (Writer *self, EmberNodeId leaf)
{
  const EmberNode *nodes = self->tree->nodes;

  g_array_set_size (self->stack, 0);
  for (EmberNodeId id = leaf; id != EMBER_ROOT_NODE; id = nodes[id].parent) {
    guint32 *frame = &self->frame_of_function[nodes[id].subject];

    if (*frame == 0)
      *frame = g_array_append_val (self->frames, nodes[id].subject)->len;
    g_array_append_val (self->stack, *frame);
  }

  g_string_assign (self->text, "\n[");
  for (guint i = 0, n = self->stack->len; i < n; i++) {
    guint place = self->export->query->inverted ? i : n - 1 - i;

    append_number (self->text, g_array_index (self->stack, guint32, place) - 1);
    g_string_append_c (self->text, i + 1 < n ? ',' : ']');
  }
  fputs (self->text->str, self->out);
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
  for (gsize i = 0; i < thread->len && ember_export_goes_on (self->export, out); i++) {
    const EmberThreadSample *sample = &thread->samples[i];
    EmberNodeId node = ember_call_tree_get_sample_node (self->tree, sample->series, sample->row);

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
    fprintf (out, "%" G_GUINT64_FORMAT, g_array_index (weights, guint64, i));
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
  g_autoptr (GArray) stack = g_array_new (FALSE, FALSE, sizeof (guint32));
  g_autoptr (GString) text = g_string_new (NULL);
  Writer self = { export, tree, out, frames, frame_of_function, stack, text };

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
