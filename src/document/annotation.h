/* A function's source lines and instructions with their cost, from the capture where it carries
 * them, and else from this machine's files.
 *
 * Self is the cost of the samples taken at a line or an instruction, also where that belongs to an
 * inlined function. Total adds what it calls, and counts recursion once. All text is untrusted,
 * except the sentences, which are translated. */
#pragma once

#include "analysis/functions.h"
#include "document/document.h"
#include "symbols/source-files.h"

typedef struct {
  guint32 number;
  guint64 self;
  guint64 total;
  guint32 skidded_from; /* an instruction of another line to which most of the self is probably
                           owed, or EMBER_NONE */
} EmberLineCost;

typedef struct {
  const char *path;    /* as recorded */
  EmberSource *source; /* NULL if it is not to be had */
  char *found_at;      /* where it was read on this machine; NULL if it is from the capture */
  char *caution;       /* why there is no text, or why it may not be what was recorded; or NULL */
  GArray *lines;       /* the EmberLineCosts that have weight, ascending */
  guint32 first_line;  /* where the function starts, if this is its file; or 0 */
  guint32 hottest_line;
} EmberAnnotatedFile;

/* The raw text of a line of @file, which may be NULL; or NULL where it is not at hand. */
char *ember_annotated_file_dup_line (const EmberAnnotatedFile *file, guint32 number);

/* "as recorded", "from this machine" and so on. */
const char *ember_annotated_file_describe (const EmberAnnotatedFile *file);

typedef struct {
  const char *function;
  const char *path; /* or NULL, with a line of 0 */
  guint32 line;
} EmberPlace;

typedef struct {
  guint64 address;
  guint32 size;
  const char *text;
  const char *target;       /* the name of where it jumps or calls to, or NULL */
  const char *brief_target; /* the same for people: "line 12" within one file */
  guint32 target_row;       /* the instruction there, or EMBER_NONE if that is not listed */
  const char *heading;      /* where a part of the listing starts: the function that holds it */
  gboolean after_gap;       /* it does not directly follow the one before */
  gboolean is_target;       /* of a listed jump */
  gboolean skidded;         /* its self is probably owed to the instruction before */
  guint64 self;
  guint64 total;
  guint32 first_place; /* in places: the annotated function, then what was inlined into it */
  guint32 n_places;    /* at least 1 */
} EmberAnnotatedInstruction;

/* Never changes, and any thread may read it. */
typedef struct {
  EmberCallTree *tree;
  EmberFunctionId function; /* the first, if several were taken as one */

  GArray *files;      /* EmberAnnotatedFiles: the function's own, then those inlined from */
  guint64 unplaced;   /* the self of code that has no line */
  char *why_no_lines; /* with the remedy, if there are no files */

  GArray *instructions; /* EmberAnnotatedInstructions */
  GArray *places;
  guint32 hottest_instruction;
  guint64 unlisted;  /* the total of the function's code that is not among them */
  char *why_no_code; /* with the remedy, if there are none */

  GStringChunk *strings;
} EmberAnnotation;

void ember_annotation_free (EmberAnnotation *annotation);

static inline const EmberAnnotatedFile *
ember_annotation_get_file (const EmberAnnotation *annotation, guint index)
{
  return &g_array_index (annotation->files, EmberAnnotatedFile, index);
}

static inline const EmberAnnotatedInstruction *
ember_annotation_get_instruction (const EmberAnnotation *annotation, guint row)
{
  return &g_array_index (annotation->instructions, EmberAnnotatedInstruction, row);
}

static inline const EmberPlace *
ember_annotation_get_places (const EmberAnnotation *annotation, guint row)
{
  return &g_array_index (annotation->places, EmberPlace,
                         ember_annotation_get_instruction (annotation, row)->first_place);
}

/* Where the instruction itself comes from. */
static inline const EmberPlace *
ember_annotation_get_innermost (const EmberAnnotation *annotation, guint row)
{
  return ember_annotation_get_places (annotation, row) +
         ember_annotation_get_instruction (annotation, row)->n_places - 1;
}

/* The file that was recorded as @path, which may be NULL; or NULL. */
const EmberAnnotatedFile *ember_annotation_find_file (const EmberAnnotation *annotation,
                                                      const char *path);

/* "cost probably from line 12", for a @line of @file that has skidded_from. */
char *ember_annotation_describe_skid (const EmberAnnotation *annotation,
                                      const EmberAnnotatedFile *file, const EmberLineCost *line);

/* "main.c:48", or "main.c:48 → hash, terms.h:12" for inlined code; "" where there is no line. */
char *ember_annotation_describe_place (const EmberAnnotation *annotation, guint row);

typedef struct {
  EmberDocument *document; /* for where it found its symbols; may be NULL */
  EmberSourcePlaces source_places;
} EmberAnnotateOptions;

/* Keeps the binaries that it has read for the next call. One thread uses it at a time. */
typedef struct _EmberAnnotator EmberAnnotator;

EmberAnnotator *ember_annotator_new (void);
void ember_annotator_free (EmberAnnotator *annotator);

/* @functions is not empty. Blocks, and downloads nothing. */
EmberAnnotation *ember_annotate (EmberAnnotator *annotator, EmberCallTree *tree,
                                 const EmberIdSet *functions, const EmberAnnotateOptions *options);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberAnnotation, ember_annotation_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberAnnotator, ember_annotator_free)
