/* Keeps the stacks of wakers from slowing a program that starts many threads. Private to this
 * module.
 *
 * At first each new thread inherits their events, so that none of its wakings is missed. But the
 * kernel takes long over a tracepoint, and does it for each CPU, within fork(). When that adds up,
 * the events are given up, and from then on the recorder opens them itself for each thread that
 * lasts. */
#pragma once

#include "profile/profile.h"
#include "record/access.h"

typedef struct _EmberWakerWatch EmberWakerWatch;

/* @access and @profile must outlive the result. */
EmberWakerWatch *ember_waker_watch_new (EmberAccess *access, const EmberProfile *profile);
void ember_waker_watch_free (EmberWakerWatch *watch);

/* Follows the profile's threads. */
void ember_waker_watch_advance (EmberWakerWatch *watch, guint64 elapsed_ns);
