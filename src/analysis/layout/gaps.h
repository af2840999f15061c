/* Where records were lost, indexed so that drawing a lane need not visit every gap. Never changes,
 * and any thread may read it. */
#pragma once

#include "profile/profile.h"

typedef struct _EmberGaps EmberGaps;

EmberGaps *ember_gaps_new (const EmberProfile *profile);
void ember_gaps_free (EmberGaps *gaps);

/* How many records of @cpu were lost in the gaps that touch a range; with EMBER_NO_CPU, of any. */
guint64 ember_gaps_count_lost (const EmberGaps *gaps, EmberCpu cpu, gint64 from_ns, gint64 to_ns);
/* Sets the flag of each of @n_bins equal parts of the range that one of those gaps touches. */
void ember_gaps_mark (const EmberGaps *gaps, EmberCpu cpu, gint64 from_ns, gint64 to_ns,
                      guint8 *flags, guint n_bins);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberGaps, ember_gaps_free)
