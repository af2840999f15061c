/* What tracefs says about tracepoints. A name is "group:event", as in "sched:sched_waking", and is
 * untrusted: it is never taken as a path. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A descriptor for the top folder, or the negated errno. Where tracefs is not mounted it takes
 * CAP_SYS_ADMIN, and the mount is a detached one that shows nowhere. */
int ember_tracefs_open (void);

/* Likewise, but opened once for the process, which keeps it. The helper calls it while still root.
 */
int ember_tracefs_get (void);

bool ember_tracefs_is_name (const char *name);

/* These return 0 or an errno: EINVAL for a malformed name, ENOENT for an unknown tracepoint or
 * field, and EACCES without the right. A negated errno may be given for @tracefs, and comes back.
 * CAP_DAC_READ_SEARCH, if it is permitted but not in effect, is raised to open that one file. */
int ember_tracefs_read_id (int tracefs, const char *name, uint64_t *id);
int ember_tracefs_find_field (int tracefs, const char *name, const char *field, uint32_t *offset);
