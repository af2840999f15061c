/* The source of marks, counters and logs: what a command writes with libsysprof-capture. Private to
 * this module. */
#pragma once

#include "record/launch.h"
#include "record/sampler.h"

typedef struct _EmberMarkSource EmberMarkSource;

/* Sets up @launch, which has yet to fork. @profile must outlive the result. */
EmberMarkSource *ember_mark_source_new (EmberLaunch *launch, EmberProfile *profile, GError **error);
void ember_mark_source_free (EmberMarkSource *source);

/* From then on @sampler brings it along as it advances, and must be freed first. */
void ember_mark_source_start (EmberMarkSource *source, EmberSampler *sampler);

/* The one before ember_sampler_finish(), and the other after. */
void ember_mark_source_stop (EmberMarkSource *source);
void ember_mark_source_finish (EmberMarkSource *source);
