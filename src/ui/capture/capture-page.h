/* One capture in the window, from the first moment of its recording: the workspace, the command's
 * output and the status line. Nothing of a capture outlives its page.
 *
 * Signals: "changed", when its profile or its document has; "message" (const char *text), for
 * something to tell the user in passing. */
#pragma once

#include <gtk/gtk.h>

#include "document/document.h"
#include "ui/model/view-state.h"

#define EMBER_TYPE_CAPTURE_PAGE (ember_capture_page_get_type ())
G_DECLARE_FINAL_TYPE (EmberCapturePage, ember_capture_page, EMBER, CAPTURE_PAGE, GtkBox)

EmberCapturePage *ember_capture_page_new (void);

/* For the window to insert as "capture" while the page is shown. */
GActionGroup *ember_capture_page_get_actions (EmberCapturePage *self);

/* While recording. The placeholder shows until there is a profile; its description is markup. */
void ember_capture_page_set_placeholder (EmberCapturePage *self, const char *title,
                                         const char *description);
void ember_capture_page_show_profile (EmberCapturePage *self, EmberProfile *profile);
void ember_capture_page_append_output (EmberCapturePage *self, const char *text);

/* Each page gets one document, by one of these. Only a recording may start a download. */
void ember_capture_page_show_opened (EmberCapturePage *self, EmberDocument *document);
void ember_capture_page_show_recorded (EmberCapturePage *self, EmberDocument *document,
                                       int exit_status);

/* NULL until there is one. */
EmberDocument *ember_capture_page_get_document (EmberCapturePage *self);
EmberProfile *ember_capture_page_get_profile (EmberCapturePage *self);
EmberViewState *ember_capture_page_get_state (EmberCapturePage *self);
