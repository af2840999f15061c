/* Which samples of which input make up each metric of a merge. Private to this folder. */
#pragma once

#include "analysis/rebuild/part.h"
#include "analysis/rebuild/rebuild.h"

/* Gives @profile its series and metrics, and a warning for those that some inputs lack. Returns,
 * for each input, a GArray of EmberSeriesMaps. */
GPtrArray *ember_merge_metrics (EmberProfile *profile, const EmberMergeInput *inputs,
                                guint n_inputs, GError **error);
