/* Obtains the rights that counting needs, or settles for user code. Private to counting. */
#pragma once

#include "record/access.h"
#include "record/counting/counting.h"

/* @user_only says that the kernel is out of reach. Adds to @warnings what that leaves out. */
EmberAccess *ember_counting_authorise (const EmberCountOptions *options, int stop_fd,
                                       gboolean *user_only, GPtrArray *warnings, GError **error);
