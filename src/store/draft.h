/* A new file that has no name until it replaces its destination in one step, so that not even a
 * kill leaves anything behind. Where the file system cannot do that, it has a hidden name. */
#pragma once

#include <gio/gio.h>

typedef enum {
  EMBER_DRAFT_OVERWRITE = 1 << 0,
  EMBER_DRAFT_PRIVATE = 1 << 1,  /* mode 0600, and not the old file's or the umask's */
  EMBER_DRAFT_DATABASE = 1 << 2, /* of SQLite */
  EMBER_DRAFT_UNSYNCED = 1 << 3, /* it need not be on disk before it is put in place */
} EmberDraftFlags;

/* All zeros is an empty draft. */
typedef struct {
  char *destination; /* absolute, with symbolic links followed */
  int fd;            /* for reading and writing, until the draft is cleared */
  char *hidden_path; /* or NULL */
  EmberDraftFlags flags;
} EmberDraft;

/* Creates the file, empty, if the destination can be replaced by it. Messages give the cause, but
 * not the file. */
gboolean ember_draft_begin (EmberDraft *draft, const char *destination, EmberDraftFlags flags,
                            GError **error);
gboolean ember_draft_put_in_place (EmberDraft *draft, GError **error);

/* Deletes the file, unless it was put in place. */
void ember_draft_clear (EmberDraft *draft);

/* Sets @error from an errno, as the above do, and returns FALSE. */
gboolean ember_fail_with_errno (int code, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (EmberDraft, ember_draft_clear)
