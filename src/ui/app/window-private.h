/* What window.c (pages and header), window-files.c and window-recording.c share. */
#pragma once

#include "ui/app/compat.h"
#include "ui/app/window.h"
#include "ui/capture/capture-page.h"
#include "ui/recorder/live-recording.h"
#include "ui/recorder/start-page.h"

typedef void (*EmberWindowStep) (EmberWindow *self);

struct _EmberWindow {
  AdwApplicationWindow parent_instance;

  AdwWindowTitle *title;
  GtkWidget *back_button, *record_button, *stop_button, *open_button, *save_button;
  AdwBin *metrics;
  guint n_metrics; /* that the switcher was made for */
  AdwToastOverlay *toasts;
  GtkStack *pages;
  EmberStartPage *start_page;
  GtkWidget *opening_page;
  GtkLabel *opening_label;
  GtkWidget *drop_hint;

  /* Stays until another has taken its place, so that a failure to open or record loses nothing. */
  EmberCapturePage *capture;

  /* All set while recording, but the request, which is set from when Record is pressed. */
  EmberRequest *request;
  EmberLiveRecording *live;
  EmberCapturePage *recording_page;
  EmberRecordStatus status;
  gboolean stopping;

  char *path_to_open;
  GCancellable *opening;
  gboolean saving;

  /* What waits for the user's answer, the end of the recording, or the save. */
  EmberWindowStep next;
  EmberAnswer answer;
};

/* window.c */

/* Brings the header and the actions into line with the fields above. */
void ember_window_update (EmberWindow *self);
void ember_window_show_page (EmberWindow *self, gpointer page);
/* The capture if there is one, and otherwise the start page. */
void ember_window_show_capture (EmberWindow *self);
EmberCapturePage *ember_window_add_page (EmberWindow *self);
/* Discards the capture for good, and shows @page, which has its document, in its place. */
void ember_window_replace_capture (EmberWindow *self, EmberCapturePage *page);
void ember_window_tell (EmberWindow *self, const char *text);
/* NULL while there is no capture. */
EmberDocument *ember_window_get_document (EmberWindow *self);

/* window-files.c */

void ember_window_init_files (EmberWindow *self);
/* Takes @step once nothing would be lost by it, or the user has agreed to the loss. */
void ember_window_guard (EmberWindow *self, EmberWindowStep step);
/* Goes on with self->answer and self->next, once no recording or save is under way. */
void ember_window_proceed (EmberWindow *self);

/* window-recording.c */

void ember_window_init_recording (EmberWindow *self);
void ember_window_stop_recording (EmberWindow *self);
/* For the header: "Recording · 0:03 · 2,991 samples". */
char *ember_window_describe_recording (EmberWindow *self);
