/* The samples that pass a query, thread by thread and in order of time. Private to this module. */
#pragma once

#include "analysis/query.h"

typedef struct {
  gint64 time_ns;
  guint64 weight;
  guint32 row;
  EmberSeriesId series;
} EmberThreadSample;

typedef struct {
  EmberThreadSample *samples;
  gsize len;
  guint64 weight;
} EmberThreadSamples;

/* By EmberThreadId, with the samples in the same block: free it with g_free(). */
EmberThreadSamples *ember_list_thread_samples (const EmberProfile *profile,
                                               const EmberQuery *query);
