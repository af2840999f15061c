/* The working files of recordings that have not been saved. One outlasts a window that is killed,
 * and is then abandoned: no recording or document, of any process, holds it any more. */
#pragma once

#include "document/document.h"

typedef struct {
  char *path;
  gint64 modified_s;
  EmberProfile *summary; /* as ember_store_read_summary() gives it; NULL if it is damaged */
} EmberAbandoned;

/* Of EmberAbandoned, the latest first. Blocks. */
GArray *ember_unsaved_list_abandoned (void);

gboolean ember_unsaved_is_working_file (const char *path);

/* Each of these fails unless the working file @path is abandoned. The document is unsaved. */
EmberDocument *ember_unsaved_recover (const char *path, GCancellable *cancellable, GError **error);
gboolean ember_unsaved_delete (const char *path, GError **error);
