/* Runs one recording into a capture file. Error messages are whole sentences. */
#pragma once

#include "record/held.h"
#include "record/options.h"
#include "store/store.h"

typedef struct _EmberRecorder EmberRecorder;

/* Copies @options. */
EmberRecorder *ember_recorder_new (const EmberRecordOptions *options);
void ember_recorder_free (EmberRecorder *recorder);

/* Records until the target ends or is stopped, committing to @writer about once a second. Nothing
 * is committed unless the recording begins; a failure after that is among its warnings too.
 * It is for the caller to mark the capture as complete, once it has its names. */
gboolean ember_recorder_run (EmberRecorder *recorder, EmberStoreWriter *writer, GError **error);

/* Waits until the kernel has let go of the events, and the helper has ended. That goes on while the
 * caller names the capture. For the thread that ran @recorder. */
void ember_recorder_wait (EmberRecorder *recorder);

/* These three are for any thread. Stopping is safe in a signal handler too. */
void ember_recorder_stop (EmberRecorder *recorder);
EmberRecordStatus ember_recorder_get_status (EmberRecorder *recorder);
EmberHeld *ember_recorder_pop_held (EmberRecorder *recorder); /* or NULL */
