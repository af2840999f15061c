/* New profiles from old ones, which are frozen and named, as the results are. docs/exporting.md
 * says what stays and what goes. */
#pragma once

#include <gio/gio.h>

#include "analysis/query.h"

typedef enum {
  EMBER_TRIM_ALL_METRICS = 1 << 0, /* and not only that of the query */
  EMBER_TRIM_KEEP_TIMES = 1 << 1,  /* otherwise the start of the range becomes time 0 */
} EmberTrimFlags;

/* Only what passes @query, with its transforms applied to the stacks, which are turned over if it
 * is inverted. Metrics keep their order. Returns NULL only when cancelled. */
EmberProfile *ember_profile_trim (const EmberProfile *profile, const EmberQuery *query,
                                  EmberTrimFlags flags, GCancellable *cancellable);

/* Whether @query leaves out or rewrites any sample of its metric. */
gboolean ember_query_trims (const EmberQuery *query);

/* FALSE for an import with only the one nameless thread. */
gboolean ember_profile_has_threads (const EmberProfile *profile);

typedef struct {
  const EmberProfile *profile;
  const char *name; /* for people, in UTF-8 */
} EmberMergeInput;

/* All of the @inputs, one after the other on the time axis, or without times if one has none.
 * Errors are whole sentences. */
EmberProfile *ember_profile_merge (const EmberMergeInput *inputs, guint n_inputs,
                                   GCancellable *cancellable, GError **error);
