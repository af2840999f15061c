/* A profile.proto message as it is read in one pass. Any table may come after what refers to it, so
 * all references are still the file's: ids, and places in the table of strings. */
#pragma once

#include "import/tally.h"

/* Rows of numbers, each at the place that is its field's number. */
/* clang-format off */
typedef struct { guint64 unused, type, unit; } EmberPprofType;
typedef struct { guint64 unused, id, start, limit, offset, path, build_id; } EmberPprofMapping;
typedef struct { guint64 unused, id, name, system_name, path, line; } EmberPprofFunction;
typedef struct { guint64 unused, function, line; } EmberPprofLine;
typedef struct { guint64 unused, key, text, number; } EmberPprofLabel;
/* clang-format on */

typedef struct {
  guint64 unused, id, mapping, address;
  guint32 first_line; /* innermost first */
  guint32 n_lines;
} EmberPprofLocation;

/* Two prefix trees, in which parents come before children. */
typedef struct {
  guint32 parent; /* or EMBER_NONE */
  guint64 location;
} EmberPprofCall;

typedef struct {
  guint32 parent; /* or EMBER_NONE */
  guint64 key;
  guint64 value;
  gboolean is_text;
} EmberPprofLabelSet;

/* Rows that have ids. */
typedef struct {
  GArray *rows;
  EmberPairIndex index;
} EmberPprofTable;

/* The numbers of the fields of Profile. */
enum {
  EMBER_PPROF_SAMPLE_TYPE = 1,
  EMBER_PPROF_SAMPLE,
  EMBER_PPROF_MAPPING,
  EMBER_PPROF_LOCATION,
  EMBER_PPROF_FUNCTION,
  EMBER_PPROF_STRING,
  EMBER_PPROF_DROP_FRAMES,
  EMBER_PPROF_KEEP_FRAMES,
  EMBER_PPROF_TIME,
  EMBER_PPROF_DURATION,
  EMBER_PPROF_PERIOD_TYPE,
  EMBER_PPROF_PERIOD,
  EMBER_PPROF_COMMENT,
  EMBER_PPROF_DEFAULT_TYPE,
  EMBER_PPROF_N_FIELDS
};

typedef struct {
  EmberInput *input;
  GArray *types;
  EmberPprofTable mappings;
  EmberPprofTable locations;
  EmberPprofTable functions;
  GArray *lines;
  GPtrArray *strings;
  GArray *comments;
  guint64 numbers[EMBER_PPROF_N_FIELDS];

  /* A row's stack is one of the calls and its thread one of the label sets, or EMBER_NONE. */
  EmberTally samples;
  EmberTally negatives; /* the values below zero, without their sign */
  GArray *calls;
  GArray *label_sets;

  gboolean lacks_something; /* a reference led nowhere */
  GStringChunk *text;
} EmberPprof;

gboolean ember_pprof_recognise (const guint8 *head, gsize size);
/* Clear @pprof also if this fails. */
gboolean ember_pprof_read (EmberPprof *pprof, EmberImport *import, GError **error);
void ember_pprof_clear (EmberPprof *pprof);

/* These note what is missing. The first gives "" for it, and the second NULL, as it does for 0.
 * Each use of a string counts against the limits, and past those all are "". */
const char *ember_pprof_get_string (EmberPprof *pprof, guint64 place);
gconstpointer ember_pprof_find (EmberPprof *pprof, const EmberPprofTable *table, guint64 id);

/* Makes processes and threads of the labels, and puts them in the rows. */
void ember_pprof_resolve_labels (EmberPprof *pprof, EmberImport *import);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (EmberPprof, ember_pprof_clear)
