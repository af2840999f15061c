#include "helper/privilege.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <linux/capability.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define CAP(name) (UINT64_C (1) << CAP_##name)

static uint64_t kept;

static int
set_capabilities (uint64_t permitted, uint64_t effective)
{
  struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3, 0 };
  struct __user_cap_data_struct halves[2] = {
    { .effective = (uint32_t) effective, .permitted = (uint32_t) permitted },
    { .effective = (uint32_t) (effective >> 32), .permitted = (uint32_t) (permitted >> 32) },
  };

  return syscall (SYS_capset, &header, halves) == 0 ? 0 : errno;
}

static uint64_t
get_permitted (void)
{
  struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3, 0 };
  struct __user_cap_data_struct halves[2] = { 0 };

  syscall (SYS_capget, &header, halves);
  return (uint64_t) halves[1].permitted << 32 | halves[0].permitted;
}

/* Debian's and Ubuntu's levels above 2 ask for it, as does Linux before 5.9. */
static bool
needs_sys_admin (uint64_t permitted)
{
  char text[16] = "";
  int fd = open ("/proc/sys/kernel/perf_event_paranoid", O_RDONLY | O_CLOEXEC);
  bool known = fd >= 0 && read (fd, text, sizeof text - 1) > 0;

  if (fd >= 0)
    close (fd);
  return !known || strtol (text, NULL, 10) > 2 || (permitted & CAP (CHECKPOINT_RESTORE)) == 0;
}

int
ember_privilege_reduce (uid_t uid, gid_t gid, EmberGrant grant)
{
  uint64_t permitted = get_permitted ();

  /* Events, rings, kallsyms, and /proc/PID/map_files. */
  kept = CAP (PERFMON) | CAP (IPC_LOCK) | CAP (SYSLOG) | CAP (CHECKPOINT_RESTORE);
  if (needs_sys_admin (permitted))
    kept |= CAP (SYS_ADMIN);
  if (grant != EMBER_GRANT_OWN)
    kept |= CAP (SYS_PTRACE) | CAP (DAC_READ_SEARCH);
  kept &= permitted;

  if (prctl (PR_SET_KEEPCAPS, 1L, 0L, 0L, 0L) != 0 || setgroups (0, NULL) != 0 ||
      setresgid (gid, gid, gid) != 0 || setresuid (uid, uid, uid) != 0 ||
      prctl (PR_SET_DUMPABLE, 0L, 0L, 0L, 0L) != 0 ||
      prctl (PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) != 0)
    return errno;
  return set_capabilities (kept, kept);
}

/* With no capability in effect the helper is just the client's user, and reading this link makes
 * the kernel apply its own ptrace rule: the same user and group, and not setuid or undumpable. */
int
ember_privilege_check_owner (int task)
{
  char link[1];

  if (set_capabilities (kept, 0) != 0)
    return EACCES;
  int error = readlinkat (task, "exe", link, sizeof link) < 0 ? errno : 0;
  if (set_capabilities (kept, kept) != 0)
    return EACCES;

  if (error == ENOENT || error == ESRCH)
    return ESRCH;
  return error == 0 ? 0 : EACCES;
}
