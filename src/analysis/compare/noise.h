/* Whether two sampled costs differ by more than chance. Private to this folder. */
#pragma once

#include "analysis/compare/joint.h"

/* The samples behind one cost. */
typedef struct {
  guint64 weight;
  guint64 squares; /* in the joint metric of squares */
} EmberEvidence;

/* A self and a total. */
#define EMBER_TESTS_PER_ROW 2

/* @n_tests is how many costs are judged together, and so share one chance of a false alarm. */
EmberChange ember_judge_change (const EmberJoint *joint, EmberEvidence before, EmberEvidence after,
                                guint64 n_tests);
