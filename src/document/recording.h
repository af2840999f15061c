/* A recording from its start to a named document. */
#pragma once

#include "document/document.h"
#include "record/options.h"

typedef struct _EmberRecording EmberRecording;

/* Copies @options. The capture is written to @path as it runs, and an existing file is replaced
 * only with @overwrite. With no @path it goes to a working file, and the document is unsaved. */
EmberRecording *ember_recording_new (const EmberRecordOptions *options, const char *path,
                                     gboolean overwrite);
EmberRecording *ember_recording_ref (EmberRecording *recording);
void ember_recording_unref (EmberRecording *recording);

/* Authorises, records until the target ends or is stopped, and names the result. Blocks.
 * A stop before recording began gives G_IO_ERROR_CANCELLED. What could not be recorded is in the
 * profile's warnings; so is a fault that ended the recording early, which leaves it incomplete. */
EmberDocument *ember_recording_run (EmberRecording *recording, GError **error);

/* These return at once, on any thread. Stopping is safe in a signal handler too. */
void ember_recording_stop (EmberRecording *recording);
EmberRecordStatus ember_recording_get_status (EmberRecording *recording);

/* What has been committed so far, frozen and named; NULL before the first commit and after the
 * end. Blocks, on any thread, without holding up the recorder. Process, thread, frame and stack
 * ids keep their meaning from one snapshot to the next, and in the final profile. Beyond
 * about @most_rows it holds only the most recent part: see profile/recent.h. */
EmberProfile *ember_recording_snapshot (EmberRecording *recording, guint64 most_rows);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberRecording, ember_recording_unref)
