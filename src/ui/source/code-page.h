/* A source file or a listing of instructions as rows of text with their cost. Made on a worker. */
#pragma once

#include "document/annotation.h"

typedef struct {
  guint32 key;    /* a line's number or an instruction's row; EMBER_NONE for a heading or a gap */
  guint64 number; /* what the gutter shows: the line's number, or the address */
  guint64 self;
  guint64 total;
  gboolean skidded;
  guint32 link_start; /* the characters of a jump's target, if that is listed */
  guint32 link_end;
} EmberCodeRow;

typedef struct {
  const EmberAnnotation *annotation;
  const EmberAnnotatedFile *file; /* NULL for instructions */
  GString *text;                  /* harmless UTF-8, with a line for each row */
  GArray *rows;
  guint64 heaviest; /* of the rows' totals */
} EmberCodePage;

/* @annotation must outlive the page. */
EmberCodePage *ember_code_page_new_for_file (const EmberAnnotation *annotation,
                                             const EmberAnnotatedFile *file);
EmberCodePage *ember_code_page_new_for_instructions (const EmberAnnotation *annotation);
void ember_code_page_free (EmberCodePage *page);

/* NULL past the end, or with no @page. */
const EmberCodeRow *ember_code_page_get_row (const EmberCodePage *page, guint row);

/* These return EMBER_NONE where there is no such row. */
guint ember_code_page_find (const EmberCodePage *page, guint32 key);
/* The next row by cost after @row, or before it; the heaviest after one that has none. */
guint ember_code_page_step_by_cost (const EmberCodePage *page, guint row, gboolean lighter);

/* "Line 12: self 111 ms (27.9%), total 111 ms (27.9%)" and more, or NULL for a heading or a gap. */
char *ember_code_page_describe (const EmberCodePage *page, guint index);

/* An annotation with all its pages. */
typedef struct {
  EmberAnnotation *annotation;
  GPtrArray *files; /* a page for each of its files */
  EmberCodePage *instructions;
} EmberCodePages;

/* Takes @annotation. */
EmberCodePages *ember_code_pages_new (EmberAnnotation *annotation);
void ember_code_pages_free (EmberCodePages *pages);
