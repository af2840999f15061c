/* The selected function's source and assembly, under the centre views. It starts closed, and does
 * no work until it is opened. */
#pragma once

#include <gtk/gtk.h>

#include "document/document.h"
#include "ui/model/view-state.h"

#define EMBER_TYPE_SOURCE_PANE (ember_source_pane_get_type ())
G_DECLARE_FINAL_TYPE (EmberSourcePane, ember_source_pane, EMBER, SOURCE_PANE, GtkBox)

/* Makes itself the end child of @paned, and opens on Enter in the start child. Adds to @actions,
 * which must be reachable from it as "capture":
 *   source       opens it at the selected function
 *   source-line  (su) likewise, at a file's path and a line */
EmberSourcePane *ember_source_pane_new (EmberViewState *state, GActionMap *actions,
                                        GtkPaned *paned);

/* From now on it looks for binaries where @document found symbols. */
void ember_source_pane_set_document (EmberSourcePane *self, EmberDocument *document);
