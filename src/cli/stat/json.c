#include <glib/gi18n.h>

#include "cli/output.h"
#include "cli/stat/print.h"

static char *
explain_null (const EmberCounterState *state, const EmberTotal *total, const EmberCountRow *row)
{
  if (state->failure != 0)
    return g_strdup_printf ("%s: %s", ember_event_name_failure (state->failure), state->cause);
  if (row != NULL && row->escaped)
    return g_strdup (_ ("The thread ended or went out of reach before it could be counted."));
  return g_strdup (total->enabled_ns > 0 ? _ ("It never got a counter: other events held them all.")
                                         : _ ("Nothing ran here."));
}

/* @row is NULL for the sum of all. */
static void
print_counter (const EmberStatPrinter *printer, guint index, const EmberTotal *total,
               const EmberCountRow *row)
{
  const EmberEvent *event = printer->options->events->pdata[index];
  const EmberCounterState *state = ember_counting_get_state (printer->counting, index);
  char number[G_ASCII_DTOSTR_BUF_SIZE];
  FILE *out = printer->out;
  guint64 value;

  fputs ("{\"name\": ", out);
  ember_print_json_string (out, event->name);
  if (row != NULL && row->thread != NULL) {
    fputs (", \"thread\": ", out);
    ember_print_json_string (out, row->thread);
    fprintf (out, ", \"pid\": %d, \"tid\": %d", row->pid, row->tid);
  }
  if (row != NULL && row->n_merged > 0)
    fprintf (out, ", \"merged_threads\": %u", row->n_merged);
  if (row != NULL && row->cpu >= 0)
    fprintf (out, ", \"cpu\": %d", row->cpu);

  if (ember_total_get_value (total, &value)) {
    fprintf (out, ", \"value\": %" G_GUINT64_FORMAT ", \"raw\": %" G_GUINT64_FORMAT, value,
             total->raw);
  } else {
    g_autofree char *cause = explain_null (state, total, row);

    fputs (", \"value\": null, \"raw\": null, \"cause\": ", out);
    ember_print_json_string (out, cause);
  }
  fprintf (out, ", \"enabled_ns\": %" G_GUINT64_FORMAT ", \"running_ns\": %" G_GUINT64_FORMAT,
           total->enabled_ns, total->running_ns);
  if (event->counts_time || event->unit != NULL) {
    fputs (", \"unit\": ", out);
    ember_print_json_string (out, event->counts_time ? "ns" : event->unit);
  }
  if (event->scale != 1)
    fprintf (out, ", \"scale\": %s", g_ascii_dtostr (number, sizeof number, event->scale));
  if (state->user_only && state->failure == 0)
    fputs (", \"user_only\": true", out);
  fputs ("}", out);
}

static void
print_totals (const EmberStatPrinter *printer, const EmberCounts *counts, const char *key)
{
  fprintf (printer->out, "\"%s\": [", key);
  for (guint i = 0; i < counts->n_events; i++) {
    fputs (i > 0 ? ",\n" : "\n", printer->out);
    print_counter (printer, i, &counts->totals[i], NULL);
  }
  fputs ("\n]", printer->out);
}

static void
print_counters (const EmberStatPrinter *printer, const EmberCounts *counts,
                gboolean with_idle_threads)
{
  const char *separator = "\n";

  if (!printer->options->per_thread && !printer->options->per_cpu) {
    print_totals (printer, counts, "counters");
    return;
  }
  fputs ("\"counters\": [", printer->out);
  for (guint i = 0; i < counts->rows->len; i++) {
    const EmberCountRow *row = &g_array_index (counts->rows, EmberCountRow, i);

    if (!with_idle_threads && row->thread != NULL && !row->escaped &&
        !ember_count_row_has_run (row, counts->n_events))
      continue;
    for (guint event = 0; event < counts->n_events; event++) {
      if (row->cpu >= 0 && !ember_event_runs_on (printer->options->events->pdata[event], row->cpu))
        continue;
      fputs (separator, printer->out);
      print_counter (printer, event, &row->totals[event], row);
      separator = ",\n";
    }
  }
  fputs ("\n], ", printer->out);
  print_totals (printer, counts, "totals");
}

void
ember_stat_print_json_interval (const EmberStatPrinter *printer, const EmberCounts *counts)
{
  fprintf (printer->out,
           "%s\n{\"start_ns\": %" G_GINT64_FORMAT ", \"end_ns\": %" G_GINT64_FORMAT ", ",
           printer->n_intervals == 0 ? "{\"intervals\": [" : ",", counts->start_ns, counts->end_ns);
  print_counters (printer, counts, FALSE);
  fputs ("}", printer->out);
}

void
ember_stat_print_json_whole (const EmberStatPrinter *printer, const EmberCounts *counts)
{
  fprintf (printer->out, "%s\"duration_ns\": %" G_GINT64_FORMAT ", ",
           printer->n_intervals > 0 ? "\n], " : "{", counts->end_ns);
  print_counters (printer, counts, TRUE);
  fputs (", \"warnings\": ", printer->out);
  ember_print_json_strings (printer->out, ember_counting_get_warnings (printer->counting));
  fputs ("}\n", printer->out);
}
