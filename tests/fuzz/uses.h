/* The parts of fuzz_use_profile(). Each does what a view or a command does with a call tree. */
#pragma once

#include <stdio.h>

#include "analysis/call-tree.h"

typedef struct {
  EmberProfile *profile;
  EmberAnalyzer *analyzer;
  EmberCallTree *tree;
  EmberFunctionId function; /* the chosen one, or EMBER_NONE if there are none */
  GRand *random;
  FILE *out; /* keeps nothing */
} FuzzScene;

typedef void FuzzUse (const FuzzScene *scene);

/* Below @n, which is not 0. */
static inline guint32
fuzz_pick (const FuzzScene *scene, gsize n)
{
  return (guint32) (g_rand_int (scene->random) % n);
}

FuzzUse fuzz_use_flame_graph;
FuzzUse fuzz_use_tables;
FuzzUse fuzz_use_reports;
FuzzUse fuzz_use_summaries;
FuzzUse fuzz_use_waits;
FuzzUse fuzz_use_annotation;
FuzzUse fuzz_use_comparison;

FuzzUse fuzz_use_timeline;
FuzzUse fuzz_use_stack_chart;
FuzzUse fuzz_use_heat_map;
FuzzUse fuzz_use_marks;
