/* The plots that the timeline offers. Building belongs on a worker. The arrays hold EmberPlots,
 * which may borrow from the profile. Those that are never anything but 0 are left out. */
#pragma once

#include "analysis/layout/groups.h"
#include "analysis/layout/plot.h"

/* Of the profile's tracks, but for those that the lanes of the CPUs show themselves. */
GPtrArray *ember_plots_of_tracks (const EmberProfile *profile, const EmberGroups *groups);

/* The ratios, then the rate of each metric that counts events: of the samples that pass the
 * process, thread and CPU filters of @query. */
GPtrArray *ember_plots_of_events (const EmberProfile *profile, const EmberQuery *query);

/* What the tracks say about one CPU. Any of it may be NULL. */
typedef struct {
  const char *core_type; /* only where there are several */
  EmberPlot *online;
  EmberPlot *throttled;
} EmberCpuFacts;

/* EmberCpuFacts for each of the profile's cpus, and one more for what concerns them all. */
GArray *ember_cpu_facts_list (const EmberProfile *profile);
