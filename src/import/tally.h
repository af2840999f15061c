/* The rows of one series while they are read, and their threads. Private to this module. */
#pragma once

#include "import/import.h"
#include "profile/imported.h"
#include "profile/pair-index.h"

/* Without times, so many rows may repeat an earlier one's thread and stack. Any more are added to
 * it, so that memory follows the distinct stacks. */
#define EMBER_TALLY_MAX_REPEATS 65536

typedef struct {
  EmberSeries rows;
  guint64 totals[EMBER_MAX_WEIGHTS];

  /* Private. */
  EmberPairIndex first_rows;
  guint n_repeats;
  guint64 n_merged;
} EmberTally;

void ember_tally_init (EmberTally *tally, guint n_weights);
void ember_tally_clear (EmberTally *tally);

/* These fail if a total would overflow. ember_tally_overflow() is the cause, as a clause. */
gboolean ember_tally_add (EmberTally *tally, EmberThreadId thread, EmberCpu cpu, EmberStackId stack,
                          const guint64 *weights);
gboolean ember_tally_add_timed (EmberTally *tally, gint64 time_ns, EmberThreadId thread,
                                EmberCpu cpu, EmberStackId stack, const guint64 *weights);
const char *ember_tally_overflow (void);

/* Moves the rows into a new series of @profile. */
EmberSeriesId ember_tally_move (EmberTally *tally, EmberProfile *profile);
/* A metric of @series, which came from @tally. If its name is taken, it gets a number. */
void ember_tally_add_metric (const EmberTally *tally, EmberProfile *profile, const char *name,
                             EmberUnit unit, EmberSeriesId series, guint column);

/* Processes and threads that are known only by a number and a name, either of which may be absent
 * (EMBER_NO_PID, ""). All zeros is none yet. These give the same id for the same values. */
typedef struct {
  EmberPairIndex processes;
  EmberPairIndex numbered; /* (process, tid) */
  EmberPairIndex threads;
} EmberTaskIndex;

EmberProcessId ember_task_index_add_process (EmberTaskIndex *index, EmberProfile *profile,
                                             gint32 pid, const char *name);
EmberThreadId ember_task_index_add_thread (EmberTaskIndex *index, EmberProfile *profile,
                                           EmberProcessId process, gint32 tid, const char *name);
void ember_task_index_clear (EmberTaskIndex *index);

/* Adds the one thread of a file that has none. */
EmberThreadId ember_add_nameless_thread (EmberProfile *profile);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (EmberTally, ember_tally_clear)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (EmberTaskIndex, ember_task_index_clear)
