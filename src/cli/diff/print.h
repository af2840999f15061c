/* A comparison as text, JSON or CSV. */
#pragma once

#include <stdio.h>

#include "analysis/compare/line-changes.h"

typedef struct {
  const EmberComparison *comparison;
  const EmberFunctionChange *rows;
  guint n_rows;
  guint n_left_out;
  EmberLineChanges *const *lines; /* by row, or NULL */
  guint max_lines;                /* for each row; 0 for all */
} EmberDiffSheet;

void ember_diff_print_text (const EmberDiffSheet *sheet, FILE *out);
void ember_diff_print_json (const EmberDiffSheet *sheet, FILE *out);
void ember_diff_print_csv (const EmberDiffSheet *sheet, FILE *out);
