#include "helper/privilege.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "events/capabilities.h"

static EmberCapabilities kept;

/* Debian's and Ubuntu's levels above 2 ask for it, as does Linux before 5.9. */
static bool
needs_sys_admin (uint64_t permitted)
{
  char text[16] = "";
  int fd = open ("/proc/sys/kernel/perf_event_paranoid", O_RDONLY | O_CLOEXEC);
  bool known = fd >= 0 && read (fd, text, sizeof text - 1) > 0;

  if (fd >= 0)
    close (fd);
  return !known || strtol (text, NULL, 10) > 2 || (permitted & EMBER_CAP (CHECKPOINT_RESTORE)) == 0;
}

int
ember_privilege_reduce (uid_t uid, gid_t gid, EmberGrant grant)
{
  uint64_t permitted = ember_capabilities_get ().permitted;

  /* Events, rings, kallsyms, and /proc/PID/map_files. */
  uint64_t needed = EMBER_CAP (PERFMON) | EMBER_CAP (IPC_LOCK) | EMBER_CAP (SYSLOG) |
                    EMBER_CAP (CHECKPOINT_RESTORE);
  if (needs_sys_admin (permitted))
    needed |= EMBER_CAP (SYS_ADMIN);
  if (grant != EMBER_GRANT_OWN)
    needed |= EMBER_CAP (SYS_PTRACE) | EMBER_CAP (DAC_READ_SEARCH);
  kept.effective = needed & permitted;
  /* In effect only while a tracepoint's description is opened. */
  kept.permitted = (needed | EMBER_CAP (DAC_READ_SEARCH)) & permitted;

  if (prctl (PR_SET_KEEPCAPS, 1L, 0L, 0L, 0L) != 0 || setgroups (0, NULL) != 0 ||
      setresgid (gid, gid, gid) != 0 || setresuid (uid, uid, uid) != 0 ||
      prctl (PR_SET_DUMPABLE, 0L, 0L, 0L, 0L) != 0 ||
      prctl (PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) != 0)
    return errno;
  return ember_capabilities_set (kept.permitted, kept.effective);
}

/* The ptrace rule lets any process at itself, and everyone's wakings pass over the helper's stack.
 * "stat" starts with the tid, and the helper has one thread. */
static int
check_not_self (int task)
{
  char text[16] = "";
  int fd = openat (task, "stat", O_RDONLY | O_CLOEXEC);
  int error = fd < 0 || read (fd, text, sizeof text - 1) < 0 ? errno : 0;

  if (fd >= 0)
    close (fd);
  return error == 0 && strtol (text, NULL, 10) == getpid () ? EACCES : error;
}

/* With no capability in effect the helper is just the client's user, and reading this link makes
 * the kernel apply its own ptrace rule: the same user and group, and not setuid or undumpable. */
int
ember_privilege_check_owner (int task)
{
  char link[1];

  if (ember_capabilities_set (kept.permitted, 0) != 0)
    return EACCES;
  int error = readlinkat (task, "exe", link, sizeof link) < 0 ? errno : 0;
  if (ember_capabilities_set (kept.permitted, kept.effective) != 0)
    return EACCES;

  if (error == 0)
    error = check_not_self (task);
  if (error == ENOENT || error == ESRCH)
    return ESRCH;
  return error == 0 ? 0 : EACCES;
}
