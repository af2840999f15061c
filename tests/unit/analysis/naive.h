/* The transforms done the slow and obvious way, on one sample's frames. */
#pragma once

#include "analysis/query.h"

#define MAX_FRAMES 32

typedef struct {
  gsize row;
  guint64 weight;
  EmberThreadId thread;
  EmberCpu cpu;
  EmberLocation frames[MAX_FRAMES]; /* the leaf first */
  guint n_frames;
} Sample;

/* Returns whether the sample stays. Only the module "app" is own code. */
gboolean transform_naively (Sample *sample, const EmberProfile *profile, const EmberQuery *query);

gboolean is_truncated (const EmberProfile *profile, const EmberLocation *frame);
