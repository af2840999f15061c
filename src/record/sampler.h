/* The source of stack samples and switches: perf events, from opening them to the profile.
 * Private to this module. */
#pragma once

#include "ingest/ingest.h"
#include "record/choices.h"
#include "record/plan.h"

typedef struct _EmberSampler EmberSampler;

/* Opens the rings. @plan, @choices and @profile must outlive the result. @held is a queue of
 * EmberHeld. */
EmberSampler *ember_sampler_new (const EmberPlan *plan, EmberChoices *choices, guint frequency_hz,
                                 EmberProfile *profile, GAsyncQueue *held, GError **error);
void ember_sampler_free (EmberSampler *sampler);

/* Starts on the plan's scope, with time 0 now. @command_pid, unless it is 0, has yet to exec. */
gboolean ember_sampler_start (EmberSampler *sampler, const gint32 *pids, guint n_pids,
                              gint32 command_pid, GError **error);

/* Another source, whose own records refer to processes and their mappings. */
typedef struct {
  /* @ingest has had the forks, execs, exits and mappings before @time_ns, and is about to get later
   * ones. Times are those of the records, and G_MAXUINT64 at the end. */
  void (*catch_up) (gpointer data, EmberIngest *ingest, guint64 time_ns);
  /* It has just had one. */
  void (*see_change) (gpointer data, EmberIngest *ingest, const EmberPerfRecord *record);
  gpointer data;
} EmberFollower;

void ember_sampler_add_follower (EmberSampler *sampler, const EmberFollower *follower);

/* Readable when ember_sampler_advance() should not wait. */
int ember_sampler_get_fd (const EmberSampler *sampler);
/* How long it can wait otherwise. */
int ember_sampler_get_patience_ms (const EmberSampler *sampler);

/* Holds the files that have been mapped; and if it is time, puts what has come in into the profile.
 */
void ember_sampler_advance (EmberSampler *sampler);

/* Puts every record up to this moment into the profile, and waits for them. */
void ember_sampler_catch_up (EmberSampler *sampler);

/* Makes the profile ready for a commit. */
void ember_sampler_flush (EmberSampler *sampler);

/* Stops, and puts all the rest into the profile. */
void ember_sampler_finish (EmberSampler *sampler);

gint64 ember_sampler_get_elapsed_ns (const EmberSampler *sampler);
EmberIngestTotals ember_sampler_get_totals (const EmberSampler *sampler);
guint64 ember_sampler_get_sampled_ns (const EmberSampler *sampler); /* of CPU time */
