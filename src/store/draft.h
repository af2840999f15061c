/* A new file beside its destination, which it replaces in one step. */
#pragma once

#include <gio/gio.h>

typedef enum {
  EMBER_DRAFT_OVERWRITE = 1 << 0,
  EMBER_DRAFT_PRIVATE = 1 << 1,  /* mode 0600, and not the old file's or the umask's */
  EMBER_DRAFT_DATABASE = 1 << 2, /* of SQLite */
} EmberDraftFlags;

/* All zeros is an empty draft. */
typedef struct {
  char *destination; /* absolute, with symbolic links followed */
  char *path;        /* NULL once it is in place */
  EmberDraftFlags flags;
} EmberDraft;

/* Creates the file, empty, if the destination can be replaced by it. Messages give the cause, but
 * not the file. */
gboolean ember_draft_begin (EmberDraft *draft, const char *destination, EmberDraftFlags flags,
                            GError **error);
gboolean ember_draft_put_in_place (EmberDraft *draft, GError **error);

/* Deletes the file, unless it was put in place. */
void ember_draft_clear (EmberDraft *draft);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (EmberDraft, ember_draft_clear)
