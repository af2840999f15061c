/* The tracks of one recording: all that the recorder sees of this folder. The thread that builds
 * the profile uses it, and never waits for a source. */
#pragma once

#include "profile/profile.h"

typedef struct _EmberTracker EmberTracker;

/* Starts. @profile has its EMBER_PROPERTY_CLOCK_START, and must outlive the result. @command_pid
 * has just had its exec, or is 0. With @only_sampled, a process that never runs has no tracks. */
EmberTracker *ember_tracker_new (EmberProfile *profile, gint32 command_pid, gboolean only_sampled);
void ember_tracker_free (EmberTracker *tracker);

/* Looks for new processes in the profile. */
void ember_tracker_advance (EmberTracker *tracker);

/* Brings the profile's tracks up to its duration, before a commit. */
void ember_tracker_flush (EmberTracker *tracker);

/* Stops, and adds the rest. @peak_bytes is the command's ru_maxrss, or 0. */
void ember_tracker_finish (EmberTracker *tracker, guint64 peak_bytes);
