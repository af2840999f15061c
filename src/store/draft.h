/* A new file beside its destination, which it replaces in one step. Private to this module. */
#pragma once

#include <gio/gio.h>

/* All zeros is an empty draft. */
typedef struct {
  char *destination; /* absolute, with symbolic links followed */
  char *path;        /* NULL once it is in place */
  gboolean overwrite;
} EmberDraft;

/* Creates the file, empty and with mode 0600, if the destination can be replaced by it. */
gboolean ember_draft_begin (EmberDraft *draft, const char *destination, gboolean overwrite,
                            GError **error);
gboolean ember_draft_put_in_place (EmberDraft *draft, GError **error);

/* Deletes the file, unless it was put in place. */
void ember_draft_clear (EmberDraft *draft);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (EmberDraft, ember_draft_clear)
