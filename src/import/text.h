/* Text as people save it, line by line. Private to this module. */
#pragma once

#include "import/import.h"

/* Makes @input deliver UTF-8, if it begins like UTF-16 or UTF-32. */
void ember_text_decode (EmberInput *input);

/* Whether @bytes are free of the control characters that no text has. */
gboolean ember_text_is_plain (const guint8 *bytes, gsize size);

typedef struct {
  /* The current line, which may be changed: without its end, trailing blanks and byte-order mark.
   */
  char *text;
  gsize length;
  guint64 number;
  gboolean is_unended; /* the input ends within it */
  gboolean began_with_tab;

  /* Private. */
  EmberInput *input;
  GString *copy;
  char separator;
  gboolean is_too_long;
  guint64 first_stray;
  gboolean stray_is_unended;
  const char *stray_cause;
} EmberLines;

/* Borrows @input. */
void ember_lines_init (EmberLines *lines, EmberInput *input);
void ember_lines_clear (EmberLines *lines);
gboolean ember_lines_next (EmberLines *lines);

/* Whether the line is known to lack its end, because the compressed data was cut. */
gboolean ember_lines_is_cut (const EmberLines *lines);

/* Sets @error to @cause, a clause, at the current line. Returns FALSE. */
gboolean ember_lines_fail (const EmberLines *lines, const char *cause, GError **error);

/* The line is not of the format, for @cause, which is not copied. That is forgiven only at the end,
 * so call ember_lines_accept() for each line that is. */
void ember_lines_reject (EmberLines *lines, const char *cause);
gboolean ember_lines_accept (const EmberLines *lines, GError **error);
gboolean ember_lines_has_rejected (const EmberLines *lines);

/* After the last line: warns of those that were rejected. */
gboolean ember_lines_finish (const EmberLines *lines, EmberImport *import, GError **error);

/* An input over the whole lines among the first bytes of a file, for a look ahead. */
EmberInput *ember_text_open_head (const guint8 *head, gsize size);

static inline gboolean
ember_is_blank (char c)
{
  return c == ' ' || c == '\t';
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (EmberLines, ember_lines_clear)
