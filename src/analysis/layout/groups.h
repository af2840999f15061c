/* The threads of a profile, sorted under the headings that the timeline shows. */
#pragma once

#include "analysis/layout/ranking.h"

/* The busiest process names get a colour each; all others share the last. */
#define EMBER_N_COLORS 9

/* One process, or all of one name where there are many: a build's 300 compilers are one group. */
typedef struct {
  EmberProcessId process; /* its first, which names it from one profile to the next */
  guint32 n_processes;
  const EmberThreadId *threads; /* costliest first */
  guint32 n_threads;
  gint64 cost;
} EmberGroup;

typedef struct {
  EmberGroup *groups; /* costliest first; none is empty */
  guint32 n_groups;
  gint64 *thread_cost; /* by EmberThreadId */
  gint64 most_thread_cost;
  guint32 *thread_group; /* by EmberThreadId */
  guint8 *process_color; /* by EmberProcessId */
  guint32 n_processes;
  EmberThreadId *threads;
} EmberGroups;

/* Takes @thread_cost, which decides the order; the time that threads ran decides the colours. Names
 * keep those that they have in @earlier (optional), of the same recording. */
EmberGroups *ember_groups_new (const EmberProfile *profile, const EmberThreadRecord *records,
                               gint64 *thread_cost, const EmberGroups *earlier);
void ember_groups_free (EmberGroups *groups);
