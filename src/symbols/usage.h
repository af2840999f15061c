/* What a profile's samples say about its modules and frames. Private to this module. */
#pragma once

#include "profile/profile.h"
#include "symbols/jit.h"

/* Every module's id, the one with most of the default metric in its own code first. */
EmberModuleId *ember_usage_order_modules (const EmberProfile *profile);

/* For each frame, when it was on a sampled stack; first_ns is after last_ns if it never was. NULL
 * if the profile's times cannot be put on the monotonic clock. */
EmberTimeSpan *ember_usage_time_frames (const EmberProfile *profile);

/* The EmberFrameIds in the hot functions of a named profile, those of the hottest function first.
 * A function, with what is inlined into it, is hot if it has one percent of some metric and
 * five samples: by itself, or with its callees if it is the user's own and has lines. */
GArray *ember_usage_list_hot_frames (const EmberProfile *profile);
