/* Seeded random profiles and queries, with the samples that a naive reading of each query gives. */
#pragma once

#include "analysis/call-tree.h"
#include "naive.h"

#define END_NS 1000

/* One random profile and query, the tree, and the samples that should be in it. */
typedef struct {
  EmberAnalyzer *analyzer;
  EmberCallTree *tree;
  const EmberProfile *profile;
  Sample *samples;
  guint n_samples;
} Case;

EmberProfile *random_profile (GRand *rand);

typedef void Property (const Case *c);

/* A test function whose data is a Property. */
void for_all_cases (gconstpointer property);
