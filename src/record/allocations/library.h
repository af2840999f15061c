/* Gets the preloaded library into a command. */
#pragma once

#include "record/launch.h"

/* FALSE, saying why, for a program that the loader would not put it into. */
gboolean ember_library_check_program (const EmberLaunch *launch, const char *name, GError **error);

/* Sets the command up to load it, and to find the shared memory @fd. */
gboolean ember_library_inject (EmberLaunch *launch, int fd, GError **error);
