/* A recording on its own thread, as the main loop sees it. */
#pragma once

#include "document/recording.h"
#include "ui/recorder/request.h"

typedef struct _EmberLiveRecording EmberLiveRecording;

/* Called on the main loop. The arguments are only lent. */
typedef struct {
  void (*progress) (const EmberRecordStatus *status, gpointer data);
  void (*output) (const char *text, gpointer data); /* as ember_output_pipe_take() gives it */
  void (*snapshot) (EmberProfile *profile, gpointer data);
  /* The last call, with a document or an error. After it the recording frees itself. */
  void (*finished) (EmberDocument *document, const EmberRecordStatus *status, const GError *error,
                    gpointer data);
} EmberLiveCallbacks;

/* Keeps the application alive until the end. @callbacks and @data must last as long. */
EmberLiveRecording *ember_live_recording_start (const EmberRequest *request,
                                                const EmberLiveCallbacks *callbacks, gpointer data,
                                                GError **error);
void ember_live_recording_stop (EmberLiveRecording *live);
