/* Reads the profiles of other tools. docs/importing.md says what becomes of each format. */
#pragma once

#include "binary/binary.h"
#include "import/input.h"
#include "profile/limits.h"
#include "symbols/symbolizer.h"

/* What an importer holds of a module, for naming it. */
typedef struct {
  EmberModuleId module;
  EmberBinary *binary; /* or NULL */
  int jit_fd;          /* a perf map file or a jitdump, or -1 */
} EmberImportedFile;

/* One reading of one file. */
typedef struct {
  /* Given by the caller. The places are the user's, for a format that needs binaries to unwind. */
  EmberInput *input;
  const char *path;               /* or "-" */
  const char *const *symbol_dirs; /* may be NULL */
  const char *sysroot;            /* may be NULL */
  EmberSymbolizer *symbolizer;    /* that will name it, to be told of modules early; may be NULL */
  GCancellable *cancellable;

  /* A format's reader fills this. It comes empty and complete, and is frozen afterwards. Without
   * names it will be named from this machine's files and from what is handed over below; so will
   * one with names, if wants_names is set. Mind that a module with neither build-id nor size
   * matches any file of its name among the places given: give those EMBER_IMPORT_UNKNOWN_BUILD as
   * their size. */
  EmberProfile *profile;
  gboolean wants_names;
  GBytes *kallsyms; /* the recorded machine's, or NULL */
  GArray *files;    /* of EmberImportedFile, which it owns */
} EmberImport;

/* As a module's size: no file has it, so that none is taken for the module's. */
#define EMBER_IMPORT_UNKNOWN_BUILD ((guint64) G_MAXINT64)

/* How many bytes recognise() gets, if the file has as many. */
#define EMBER_IMPORT_HEAD_SIZE (256 << 10)

typedef struct {
  const char *name;  /* for scripts: "perf-data" */
  const char *title; /* for messages, marked with N_(): "perf.data" */
  gboolean is_text;  /* gets UTF-8 without a byte-order mark, however the file was saved */
  gboolean (*recognise) (const guint8 *head, gsize size);
  /* Reads from offset 0. A message gives the place and the cause, as a clause without a full stop:
   * "at byte 104, a record has no size". The format's title is put before it. */
  gboolean (*read) (EmberImport *import, GError **error);
} EmberImportFormat;

/* Recognises import->input by its content, and makes import->profile of it. Messages give the
 * format, the place and the cause, but not the file. */
gboolean ember_import_run (EmberImport *import, GError **error);
void ember_import_clear (EmberImport *import); /* all but what the caller gave */

/* For readers */

/* Sets @error, and returns FALSE. */
gboolean ember_import_fail (GError **error, const char *format, ...) G_GNUC_PRINTF (2, 3);
/* Adds a warning, which is a whole sentence, unless the profile has it already. */
void ember_import_warn (EmberImport *import, const char *format, ...) G_GNUC_PRINTF (2, 3);
/* The file ends in the middle of something: marks the profile as incomplete, and warns, once. */
void ember_import_note_cut (EmberImport *import);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (EmberImport, ember_import_clear)
