/* All of a profile's processes, with what each cost, for searching and sorting. */
#pragma once

#include "analysis/call-tree.h"
#include "analysis/format.h"

/* How long it lived within the recording. */
gint64 ember_process_get_lifetime_ns (const EmberProfile *profile, const EmberProcess *process);
/* "1.43 s", or "≥ 1.43 s" for one that began before the recording or outlived it. */
EmberFigure ember_process_format_lifetime (const EmberProfile *profile,
                                           const EmberProcess *process);
/* "0.412 s", or "earlier". */
EmberFigure ember_process_format_start (const EmberProcess *process);

typedef struct {
  EmberProcessId id;
  guint64 weight;
  guint64 peak_bytes; /* resident; 0 if unknown */
} EmberProcessRow;

/* An EmberProcessRow for each process, by id. Weights are under the query of @tree, but without its
 * choice of processes and threads: this is the list to choose them from. @whole gets their sum. */
GArray *ember_list_process_rows (const EmberCallTree *tree, guint64 *whole);

typedef enum {
  EMBER_PROCESS_COST,
  EMBER_PROCESS_NAME,
  EMBER_PROCESS_PID,
  EMBER_PROCESS_START,
  EMBER_PROCESS_LIFETIME,
  EMBER_PROCESS_MEMORY,
  EMBER_PROCESS_COMMAND_LINE,
  EMBER_N_PROCESS_KEYS
} EmberProcessKey;

/* Keeps the rows that have each word of @search as their pid, or within their name or command line,
 * whatever the case of its ASCII letters. Then sorts them; ties stay in order of start. */
void ember_process_rows_arrange (GArray *rows, const EmberProfile *profile, const char *search,
                                 EmberProcessKey key, gboolean descending);
