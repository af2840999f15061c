/* An annotation as text and as JSON. */
#pragma once

#include <stdio.h>

#include "document/annotation.h"

void ember_annotation_print_lines (const EmberAnnotation *annotation, FILE *out);
void ember_annotation_print_instructions (const EmberAnnotation *annotation, FILE *out);
void ember_annotation_print_json (const EmberAnnotation *annotation, const char *name,
                                  const EmberIdSet *functions, gboolean with_instructions,
                                  FILE *out);

/* On standard error: the files that are missing or in doubt, and cost that is not listed. */
void ember_annotation_warn (const EmberAnnotation *annotation, gboolean with_instructions);
