/* Words for the metrics of a heap. All are translated and plain. */
#pragma once

#include "profile/heap-metrics.h"
#include "profile/profile.h"

typedef struct {
  const char *title;       /* "Leaked" */
  const char *explanation; /* what it counts, as a phrase */
  const char *if_empty;    /* what it means that a whole capture has none, as a sentence */
} EmberHeapWords;

/* FALSE for any other metric. @words may be NULL. */
gboolean ember_metric_is_of_heap (const EmberMetric *metric, EmberHeapWords *words);

/* "4.2 MB leaked" */
char *ember_heap_describe_weight (const EmberMetric *metric, guint64 weight);

/* The totals in a sentence or two, or NULL unless the default metric is "allocated". */
char *ember_heap_summarise (const EmberProfile *profile);
