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
#include <time.h>
#include <unistd.h>

#define NS_PER_S UINT64_C (1000000000)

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

static uint64_t
read_clock (clockid_t clock)
{
  struct timespec now;

  clock_gettime (clock, &now);
  return (uint64_t) now.tv_sec * NS_PER_S + (uint64_t) now.tv_nsec;
}

int
ember_proc_read_start (int task, uint64_t *start_ns)
{
  const int start_field = 22;
  char text[1024] = "";
  int fd = open_in (task, "stat", O_RDONLY);

  if (fd < 0)
    return -fd;
  const char *field = read (fd, text, sizeof text - 1) > 0 ? strrchr (text, ')') : NULL;
  close (fd);

  /* That bracket ends the second field, the name, which may hold anything. */
  for (int i = 2; i < start_field && field != NULL; i++)
    field = strchr (field + 1, ' ');
  if (field == NULL)
    return ESRCH;

  uint64_t boot_ns = strtoull (field, NULL, 10) * (NS_PER_S / (uint64_t) sysconf (_SC_CLK_TCK));
  uint64_t now_ns = read_clock (CLOCK_MONOTONIC);
  uint64_t age_ns = read_clock (CLOCK_BOOTTIME) - boot_ns;
  *start_ns = age_ns < now_ns ? now_ns - age_ns : 0;
  return 0;
}

/* The file starts like "monotonic  -100  500", in seconds and nanoseconds. */
int64_t
ember_proc_read_clock_lead_ns (void)
{
  char text[128] = "", *rest;
  int fd = open_in (AT_FDCWD, "/proc/self/timens_offsets", O_RDONLY);

  if (fd < 0)
    return 0;
  bool known = read (fd, text, sizeof text - 1) > 0;
  close (fd);
  if (!known)
    return 0;

  int64_t seconds = strtoll (text + strcspn (text, " "), &rest, 10);
  return seconds * (int64_t) NS_PER_S + strtoll (rest, NULL, 10);
}

bool
ember_proc_is_in_pid_namespace (void)
{
  /* The first namespace has this inode number on every kernel. */
  const ino_t first = 0xeffffffc;
  struct stat status;

  return stat ("/proc/self/ns/pid", &status) == 0 && status.st_ino != first;
}
