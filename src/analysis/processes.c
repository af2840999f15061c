#include "analysis/processes.h"

#include <glib/gi18n.h>

#include "analysis/rows.h"
#include "analysis/samples.h"
#include "analysis/tracks.h"

#define START_STEP_NS 1000000

gint64
ember_process_get_lifetime_ns (const EmberProfile *profile, const EmberProcess *process)
{
  gint64 end_ns = process->end_ns != EMBER_STILL_RUNNING ? process->end_ns : profile->duration_ns;

  return MAX (end_ns - process->start_ns, 0);
}

EmberFigure
ember_process_format_lifetime (const EmberProfile *profile, const EmberProcess *process)
{
  EmberFigure seen = ember_format_duration (ember_process_get_lifetime_ns (profile, process));

  return process->start_ns > 0 && process->end_ns != EMBER_STILL_RUNNING
             ? seen
             : ember_figure ("≥ %s", seen.text);
}

EmberFigure
ember_process_format_start (const EmberProcess *process)
{
  /* Translators: when a process started that was running before the recording. */
  return process->start_ns > 0 ? ember_format_time (process->start_ns, START_STEP_NS)
                               : ember_figure ("%s", _ ("earlier"));
}

GArray *
ember_list_process_rows (const EmberCallTree *tree, guint64 *whole)
{
  const EmberProfile *profile = tree->profile;
  g_autoptr (EmberQuery) any_thread = ember_query_with_threads (tree->query, NULL, 0);
  g_autoptr (EmberQuery) query = ember_query_with_processes (any_thread, NULL, 0);
  GArray *array = g_array_new (FALSE, TRUE, sizeof (EmberProcessRow));
  EmberProcessRow *rows = (gpointer) g_array_set_size (array, profile->n_processes)->data;
  g_auto (EmberSampleWalk) walk;

  ember_sample_walk_init_for_tree (&walk, tree, query);
  while (ember_sample_walk_next (&walk))
    for (guint i = 0; i < walk.len; i++)
      rows[profile->threads[walk.series->thread[walk.rows[i]]].process].weight += walk.weights[i];

  *whole = 0;
  for (EmberProcessId id = 0; id < profile->n_processes; id++) {
    rows[id].id = id;
    *whole += rows[id].weight;
  }
  for (EmberTrackId id = 0; id < profile->n_tracks; id++) {
    const EmberTrack *track = &profile->tracks[id];
    double peak = track->kind == EMBER_TRACK_RESIDENT && track->process != EMBER_NONE
                      ? ember_track_get_peak (profile, id, NULL)
                      : 0;
    if (peak > 0 && peak < (double) G_MAXINT64)
      rows[track->process].peak_bytes = (guint64) peak;
  }
  return array;
}

static const char *
get_command_line (const EmberProcess *process)
{
  return process->command_line != NULL ? process->command_line : "";
}

static gboolean
matches (const EmberProcess *process, char **words)
{
  char pid[16];

  g_snprintf (pid, sizeof pid, "%d", process->pid);
  for (; *words != NULL; words++)
    if (!g_str_equal (pid, *words) && strcasestr (process->name, *words) == NULL &&
        strcasestr (get_command_line (process), *words) == NULL)
      return FALSE;
  return TRUE;
}

typedef struct {
  const EmberProfile *profile;
  EmberProcessKey key;
  gboolean descending;
} Order;

static int
compare_by_key (const Order *order, const EmberProcessRow *row_a, const EmberProcessRow *row_b)
{
  const EmberProcess *a = &order->profile->processes[row_a->id];
  const EmberProcess *b = &order->profile->processes[row_b->id];

  switch (order->key) {
  case EMBER_PROCESS_COST:
    return EMBER_COMPARE (row_a->weight, row_b->weight);
  case EMBER_PROCESS_NAME:
    return ember_compare_names (a->name, b->name);
  case EMBER_PROCESS_PID:
    return EMBER_COMPARE (a->pid, b->pid);
  case EMBER_PROCESS_START:
    return EMBER_COMPARE (a->start_ns, b->start_ns);
  case EMBER_PROCESS_LIFETIME:
    return EMBER_COMPARE (ember_process_get_lifetime_ns (order->profile, a),
                          ember_process_get_lifetime_ns (order->profile, b));
  case EMBER_PROCESS_MEMORY:
    return EMBER_COMPARE (row_a->peak_bytes, row_b->peak_bytes);
  default:
    return ember_compare_names (get_command_line (a), get_command_line (b));
  }
}

static int
compare_rows (gconstpointer a, gconstpointer b, gpointer data)
{
  const Order *order = data;

  return order->descending ? compare_by_key (order, b, a) : compare_by_key (order, a, b);
}

void
ember_process_rows_arrange (GArray *rows, const EmberProfile *profile, const char *search,
                            EmberProcessKey key, gboolean descending)
{
  g_auto (GStrv) words = g_strsplit (search, " ", -1);
  guint n_kept = 0;

  for (guint i = 0; i < rows->len; i++) {
    EmberProcessRow row = g_array_index (rows, EmberProcessRow, i);
    if (matches (&profile->processes[row.id], words))
      g_array_index (rows, EmberProcessRow, n_kept++) = row;
  }
  g_array_set_size (rows, n_kept);
  g_array_sort_with_data (rows, compare_rows, &(Order){ profile, key, descending });
}
