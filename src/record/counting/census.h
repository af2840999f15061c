/* Puts counters where the options ask for them, and adds up what they read. Private to counting.
 *
 * Counts by thread come about in one of two ways. A command's threads inherit its counters, and the
 * kernel reports each one's share when it ends: exact, but nothing is known before. Where threads
 * outlive the reading, or the kernel does not report, each gets counters of its own, a new one as
 * soon as its birth is heard of.
 */
#pragma once

#include "record/counting/places.h"

typedef struct _EmberCensus EmberCensus;

/* @command_pid is that of a command which has yet to exec, or 0. */
EmberCensus *ember_census_new (EmberBench *bench, const EmberCountOptions *options,
                               gint32 command_pid, GError **error);
void ember_census_free (EmberCensus *census);

/* Takes in the news of the bench's feed. */
void ember_census_follow (EmberCensus *census);

/* From now on no thread gets counters. */
void ember_census_close (EmberCensus *census);

/* NULL, with an errno in @code, on failure. */
EmberCounts *ember_census_read (EmberCensus *census, int *code);

/* Adds sentences on the threads that were not counted whole. */
void ember_census_warn (const EmberCensus *census, GPtrArray *warnings);
