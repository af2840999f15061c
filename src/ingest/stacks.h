/* From a sample to a stack of the profile: user frames by unwinding, then the kernel's. */
#pragma once

#include "ingest/tasks.h"

typedef struct _EmberStacks EmberStacks;

EmberStacks *ember_stacks_new (EmberProfile *profile, const EmberIngestOptions *options,
                               const EmberIngestHost *host, gpointer data, EmberImages *images,
                               EmberTasks *tasks);
void ember_stacks_free (EmberStacks *stacks);

EmberStackId ember_stacks_add (EmberStacks *stacks, EmberTaskGroup *group,
                               const EmberPerfSample *sample);

/* See ember_ingest_add_calls(). */
EmberStackId ember_stacks_add_calls (EmberStacks *stacks, EmberTaskGroup *group,
                                     const guint64 *calls, gsize n_calls, EmberCut cut);
