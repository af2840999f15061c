/* The source of allocations: a library in the command writes them into shared memory. Private to
 * this module. */
#pragma once

#include "record/launch.h"
#include "record/sampler.h"

typedef struct _EmberAllocations EmberAllocations;

/* Sets up @launch, which has yet to fork and is NULL without a command. Adds the first metrics to
 * @profile, which must outlive the result. */
EmberAllocations *ember_allocations_new (const EmberRecordOptions *options, EmberLaunch *launch,
                                         EmberProfile *profile, GError **error);
void ember_allocations_free (EmberAllocations *allocations);

/* From then on @sampler brings it along as it advances, and must be freed first. */
void ember_allocations_start (EmberAllocations *allocations, EmberSampler *sampler,
                              gint32 command_pid);

/* Makes the profile ready for a commit. */
void ember_allocations_flush (EmberAllocations *allocations);

/* The one before ember_sampler_finish(), and the other after. */
void ember_allocations_stop (EmberAllocations *allocations);
void ember_allocations_finish (EmberAllocations *allocations);
