#include "events/tracefs.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <linux/mount.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "events/capabilities.h"
#include "events/spec.h"

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"

/* Without O_DIRECTORY, which would set off debugfs's automount for everyone to see. */
static int
open_mounted (const char *path)
{
  struct statfs about;
  int fd = open (path, O_PATH | O_CLOEXEC);

  if (fd >= 0 && (fstatfs (fd, &about) != 0 || about.f_type != TRACEFS_MAGIC)) {
    close (fd);
    return -1;
  }
  return fd;
}

/* No uid, gid or mode is given: all mounts of tracefs share them. */
static int
mount_detached (void)
{
  int context = (int) syscall (SYS_fsopen, "tracefs", FSOPEN_CLOEXEC);
  if (context < 0)
    return errno == EPERM ? -EACCES : -errno;

  int fd = -1;
  if (syscall (SYS_fsconfig, context, FSCONFIG_CMD_CREATE, NULL, NULL, 0) == 0)
    fd = (int) syscall (SYS_fsmount, context, FSMOUNT_CLOEXEC, MOUNT_ATTR_RDONLY);
  if (fd < 0)
    fd = errno == EPERM ? -EACCES : -errno;
  close (context);
  return fd;
}

int
ember_tracefs_open (void)
{
  int fd = open_mounted ("/sys/kernel/tracing");

  if (fd < 0)
    fd = open_mounted ("/sys/kernel/debug/tracing");
  return fd >= 0 ? fd : mount_detached ();
}

int
ember_tracefs_get (void)
{
  enum {
    UNOPENED = -0x10000
  };
  static atomic_int shared = UNOPENED;
  int known = atomic_load (&shared);

  if (known != UNOPENED)
    return known;

  int fd = ember_tracefs_open ();
  if (atomic_compare_exchange_strong (&shared, &known, fd))
    return fd;
  if (fd >= 0)
    close (fd);
  return known;
}

bool
ember_tracefs_is_name (const char *name)
{
  if (strnlen (name, EMBER_SPEC_TRACEPOINT_BYTES) == EMBER_SPEC_TRACEPOINT_BYTES)
    return false;

  size_t group = strspn (name, NAME_CHARACTERS);
  if (group == 0 || name[group] != ':')
    return false;

  const char *event = name + group + 1;
  return event[0] != '\0' && event[strspn (event, NAME_CHARACTERS)] == '\0';
}

/* NULL, with errno set, on failure. */
static FILE *
open_file (int tracefs, const char *name, const char *file)
{
  char path[EMBER_SPEC_TRACEPOINT_BYTES + 32];

  if (!ember_tracefs_is_name (name) || tracefs < 0) {
    errno = ember_tracefs_is_name (name) ? -tracefs : EINVAL;
    return NULL;
  }
  snprintf (path, sizeof path, "events/%s/%s", name, file);
  path[strcspn (path, ":")] = '/';

  EmberCapabilities before = ember_capabilities_get ();
  uint64_t lent = before.permitted & ~before.effective & EMBER_CAP (DAC_READ_SEARCH);
  if (lent != 0)
    ember_capabilities_set (before.permitted, before.effective | lent);
  int fd = openat (tracefs, path, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
  int error = errno;
  if (lent != 0 && ember_capabilities_set (before.permitted, before.effective) != 0)
    abort ();

  if (fd < 0) {
    errno = error == ENOTDIR ? ENOENT : error;
    return NULL;
  }
  FILE *stream = fdopen (fd, "r");
  if (stream == NULL) {
    close (fd);
    errno = ENOMEM;
  }
  return stream;
}

int
ember_tracefs_read_id (int tracefs, const char *name, uint64_t *id)
{
  FILE *stream = open_file (tracefs, name, "id");
  char line[32];
  char *end = line;

  if (stream == NULL)
    return errno;
  if (fgets (line, sizeof line, stream) != NULL)
    *id = strtoull (line, &end, 10);
  fclose (stream);
  return end != line ? 0 : EIO;
}

/* A line reads "\tfield:char comm[16];\toffset:8;\tsize:16;\tsigned:0;". */
static bool
parse_field (char *line, const char *field, uint32_t *offset)
{
  static const char before_offset[] = ";\toffset:";
  char *end = strstr (line, before_offset);

  if (strncmp (line, "\tfield:", strlen ("\tfield:")) != 0 || end == NULL)
    return false;
  *end = '\0';

  char *bracket = strrchr (line, '[');
  if (end[-1] == ']' && bracket != NULL)
    *bracket = '\0';

  const char *space = strrchr (line, ' ');
  if (space == NULL || strcmp (space + 1, field) != 0)
    return false;
  *offset = (uint32_t) strtoul (end + strlen (before_offset), NULL, 10);
  return true;
}

int
ember_tracefs_find_field (int tracefs, const char *name, const char *field, uint32_t *offset)
{
  FILE *stream = open_file (tracefs, name, "format");
  char line[512];
  bool found = false;

  if (stream == NULL)
    return errno;
  while (!found && fgets (line, sizeof line, stream) != NULL)
    found = parse_field (line, field, offset);
  fclose (stream);
  return found ? 0 : ENOENT;
}
