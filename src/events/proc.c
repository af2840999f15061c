#include "events/proc.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static int
open_in (int folder, const char *name, int flags)
{
  int fd = openat (folder, name, flags | O_CLOEXEC);

  return fd >= 0 ? fd : -errno;
}

int
ember_proc_open (pid_t pid)
{
  char path[32];

  snprintf (path, sizeof path, "/proc/%d", pid);
  int fd = open_in (AT_FDCWD, path, O_RDONLY | O_DIRECTORY);
  return fd == -ENOENT ? -ESRCH : fd;
}

int
ember_proc_open_maps (int process)
{
  return open_in (process, "maps", O_RDONLY);
}

/* Returns an O_PATH descriptor, so that a mapped device is never opened. */
static int
find_code (int process, uint64_t address)
{
  int fd = ember_proc_open_maps (process);
  if (fd < 0)
    return fd;
  FILE *maps = fdopen (fd, "r");
  if (maps == NULL) {
    close (fd);
    return -ENOMEM;
  }

  char *line = NULL;
  size_t capacity = 0;
  int found = -ENOENT;
  while (found == -ENOENT && getline (&line, &capacity, maps) > 0) {
    char *rest;
    uint64_t start = strtoull (line, &rest, 16);
    uint64_t end = strtoull (rest + 1, &rest, 16);

    if (address >= start && address < end && strlen (rest) > 3 && rest[3] == 'x') {
      char name[64];
      snprintf (name, sizeof name, "map_files/%" PRIx64 "-%" PRIx64, start, end);
      found = open_in (process, name, O_PATH);
    }
  }
  free (line);
  fclose (maps);
  return found;
}

int
ember_proc_open_code (int process, uint64_t address)
{
  struct stat status;
  char text[32];
  int place = find_code (process, address);

  if (place < 0)
    return place;
  snprintf (text, sizeof text, "/proc/self/fd/%d", place);
  bool regular = fstat (place, &status) == 0 && S_ISREG (status.st_mode);
  int fd = regular ? open_in (AT_FDCWD, text, O_RDONLY | O_NONBLOCK) : -ENOEXEC;
  close (place);

  if (fd >= 0 && (pread (fd, text, SELFMAG, 0) != SELFMAG || memcmp (text, ELFMAG, SELFMAG) != 0)) {
    close (fd);
    return -ENOEXEC;
  }
  return fd;
}

bool
ember_proc_is_in_pid_namespace (void)
{
  /* The first namespace has this inode number on every kernel. */
  const ino_t first = 0xeffffffc;
  struct stat status;

  return stat ("/proc/self/ns/pid", &status) == 0 && status.st_ino != first;
}
