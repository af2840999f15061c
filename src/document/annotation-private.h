#pragma once

#include "document/annotation.h"

struct _EmberAnnotator {
  EmberSymbolizer *symbolizer;
  EmberEmbedded *local; /* the code that was read from this machine's files */
  EmberNames *names;    /* of the document's profile when those two were made, or NULL */
};

/* The two halves of an annotation. */
void ember_annotate_lines (EmberAnnotator *annotator, EmberAnnotation *annotation,
                           const EmberIdSet *functions, const EmberSourcePlaces *places);
void ember_annotate_instructions (EmberAnnotator *annotator, EmberAnnotation *annotation,
                                  const EmberIdSet *functions);

void ember_annotated_file_clear (gpointer data);
