/* Finds the profile's stack for a whole list of frames at once.
 *
 * To walk the prefix tree from its root costs a cache miss for each frame, one after the other.
 * Here each stack is known by a 96-bit digest of all its frames, so a known one costs one. */
#pragma once

#include "profile/profile.h"

typedef struct _EmberPaths EmberPaths;

/* Nothing else may add stacks of code to @profile, as they would not be found. */
EmberPaths *ember_paths_new (EmberProfile *profile);
void ember_paths_free (EmberPaths *paths);

/* The stack of @n_frames > 0 @frames, outermost first, under @root, which may be EMBER_NONE. */
EmberStackId ember_paths_add (EmberPaths *paths, EmberStackId root, const EmberFrame *frames,
                              gsize n_frames);
