/* The command of a recording, held back until its events are open. Private to this module.
 * Its parent is a keeper, which also ends it should this process die. */
#pragma once

#include <gio/gio.h>

#include "record/options.h"

typedef struct _EmberLaunch EmberLaunch;

/* Only finds the program, and checks the folder. @options must outlive the result. */
EmberLaunch *ember_launch_new (const EmberRecordOptions *options, GError **error);

/* Ends what still runs of the command: SIGTERM, and after a while SIGKILL. */
void ember_launch_free (EmberLaunch *launch);

/* For a source that works from inside the command; between the above and the fork. */

const char *ember_launch_get_program (const EmberLaunch *launch); /* its file, as seen from here */
const char *ember_launch_getenv (const EmberLaunch *launch, const char *name); /* or NULL */
void ember_launch_setenv (EmberLaunch *launch, const char *name, const char *value);
/* Puts @value first in a list that colons separate, such as LD_PRELOAD. */
void ember_launch_prepend_env (EmberLaunch *launch, const char *name, const char *value);

/* The command inherits a copy of @fd; our own copy is closed at the fork. Returns its number there,
 * which is out of the way of the command's own files, or -1. */
int ember_launch_pass_fd (EmberLaunch *launch, int fd, GError **error);

/* Likewise, for a library that would use the number blindly after the command has closed it. Where
 * it can be, the number is one that the command's limit on files keeps it from ever getting again.
 */
int ember_launch_pass_fd_beyond_reuse (EmberLaunch *launch, int fd, GError **error);

/* Forks, and returns the pid that will exec the command, or -1. */
gint32 ember_launch_fork (EmberLaunch *launch, GError **error);

/* Lets it exec, and waits until it has. */
gboolean ember_launch_release (EmberLaunch *launch, GError **error);

typedef struct {
  gboolean command_ended;
  int exit_status; /* as a shell gives it */
  gboolean all_ended;
  gboolean keeper_died; /* then all count as ended, since nothing more will be known */
  guint64 cpu_ns;       /* once all have ended: what they used, by the kernel's accounts */
  guint64 peak_bytes;   /* and the most that one of them had resident, before its exec or after */
} EmberLaunchState;

/* Readable when ember_launch_wait() has news. */
int ember_launch_get_fd (const EmberLaunch *launch);

/* Waits up to @timeout_ms for all to end. */
EmberLaunchState ember_launch_wait (EmberLaunch *launch, int timeout_ms);

/* Lets this process hold many files open; commands still get the limit as it was. */
void ember_raise_file_limit (void);
