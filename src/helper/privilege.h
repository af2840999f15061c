/* What the helper keeps of being root. */
#pragma once

#include <sys/types.h>

#include "events/wire.h"

/* Becomes the client's user for good, with only the capabilities that @grant needs.
 * Returns 0 or an errno. */
int ember_privilege_reduce (uid_t uid, gid_t gid, EmberGrant grant);

/* An EmberOwnerCheck. */
int ember_privilege_check_owner (int task);
