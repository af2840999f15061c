/* The views of one profile around their shared state: chips, timeline, centre and inspector. */
#pragma once

#include <gtk/gtk.h>

#include "document/document.h"
#include "ui/model/view-state.h"

#define EMBER_TYPE_WORKSPACE (ember_workspace_get_type ())
G_DECLARE_FINAL_TYPE (EmberWorkspace, ember_workspace, EMBER, WORKSPACE, GtkBox)

/* Adds its commands to @actions, which must be reachable from it as "capture". */
EmberWorkspace *ember_workspace_new (EmberViewState *state, GActionMap *actions);

/* Where the profile comes from, once its recording is over. */
void ember_workspace_set_document (EmberWorkspace *self, EmberDocument *document);
