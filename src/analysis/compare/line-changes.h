/* What changed in each line of one function, though an edit may have moved the lines. */
#pragma once

#include "analysis/compare/comparison.h"

/* A line on one side. */
typedef struct {
  const char *file; /* NULL where the side has no such line, and for code that has no line */
  guint32 line;     /* or 0 */
  char *text;       /* valid UTF-8 without its indentation; NULL where the capture has no source */
} EmberLinePlace;

typedef struct {
  EmberLinePlace places[EMBER_N_SIDES];
  EmberChange self;
  EmberChange total;
} EmberLineChange;

/* Never changes, and any thread may read it. */
typedef struct {
  EmberComparison *comparison;
  EmberLineChange *lines; /* with weight on either side, the largest difference in total first */
  guint n_lines;
  /* NULL where lines were paired by their text, or are of one build. Otherwise they go by their
   * distance from the function's first line, and this translated sentence says so. */
  const char *caveat;
} EmberLineChanges;

/* @function is of the joint profile. Visits every sample, so it belongs on a worker. */
EmberLineChanges *ember_line_changes_new (EmberComparison *comparison, EmberFunctionId function);
EmberLineChanges *ember_line_changes_ref (EmberLineChanges *changes);
void ember_line_changes_unref (EmberLineChanges *changes);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberLineChanges, ember_line_changes_unref)
