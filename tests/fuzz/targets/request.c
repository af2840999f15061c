/* The helper's requests, up to the attributes that it would open an event with. The kernel is a
 * stand-in that opens nothing, and judges those by the grant; /proc and /sys are files of our own.
 * An input is a byte for the grant, and then a part for each request. */
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "events/session.h"
#include "fuzz/fuzz.h"
#include "fuzz/own-files.h"

#define OWN_PID 7
#define OWN_TID 8
#define KPROBE_TYPE 6
#define FUNCTION_TRACER_ID 1
#define MEMORY (PERF_SAMPLE_STACK_USER | PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_AUX)

static EmberGrant grant;
static int tracefs = -1;
static int event = -1; /* every event is a copy of this descriptor */

static void
make_machine (void)
{
  static const char *const files[][2] = {
    { "/sys/devices/system/cpu/online", "0,2\n" },
    { "/sys/bus/event_source/devices/kprobe/type", G_STRINGIFY (KPROBE_TYPE) },
    { "/sys/bus/event_source/devices/cpu_atom/type", "10" },
    { "/tracing/events/ftrace/function/id", G_STRINGIFY (FUNCTION_TRACER_ID) },
    { "/tracing/events/sched/sched_switch/id", "2" },
    { "/tracing/events/sched/sched_waking/id", "3" },
    { "/tracing/events/sched/sched_waking/format", "\tfield:pid_t pid;\toffset:24;\tsize:4;\n" },
    { "/proc/kallsyms", "" },
    { "/proc/7/own", "" },
    { "/proc/7/task/7/own", "" },
    { "/proc/7/task/8/own", "" },
    { "/proc/8/own", "" },
    { "/proc/7/maps", "1000-2000 r-xp 0 0:0 1 /app\n2000-3000 rw-p 0 0:0 1 /data\n" },
    { "/proc/7/map_files/1000-2000", "\177ELF" },
    { "/proc/7/map_files/2000-3000", "secret" },
    { "/proc/9/task/9/stat", "" },
    { "/proc/9/maps", "secret" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (files); i++)
    fuzz_put_file (files[i][0], files[i][1], -1);
  tracefs = open ("/tracing", O_PATH | O_CLOEXEC);
  /* Readings that are not 0, and then the positions of an empty ring. */
  event = fuzz_new_file ((FuzzInput){ memset (g_alloca (1024), 1, 1024), 1024 });
  g_assert_cmpint (ftruncate (event, 1 << 20), ==, 0);
}

static int
check_owner (int task)
{
  return faccessat (task, "own", F_OK, 0) == 0 ? 0 : EACCES;
}

static void
judge (const struct perf_event_attr *attr, pid_t tid)
{
  g_assert_cmpuint (attr->type, !=, PERF_TYPE_BREAKPOINT);
  g_assert_cmpuint (attr->type, !=, KPROBE_TYPE);
  g_assert_false (attr->type == PERF_TYPE_TRACEPOINT && attr->config == FUNCTION_TRACER_ID);
  g_assert_cmpuint (attr->sample_stack_user, <=, EMBER_WIRE_MAX_STACK_BYTES);
  g_assert_true (!attr->freq || attr->sample_freq <= EMBER_WIRE_MAX_FREQUENCY_HZ);
  if (grant == EMBER_GRANT_SYSTEM)
    g_assert_cmpuint (attr->sample_type & MEMORY, ==, 0);
  /* The helper filters the bare wakings of all threads itself. */
  if (grant == EMBER_GRANT_OWN && tid != 0 && tid != OWN_PID && tid != OWN_TID) {
    g_assert_true (tid == -1 && attr->type == PERF_TYPE_TRACEPOINT && attr->sample_period == 1);
    g_assert_cmpuint (attr->sample_type & (MEMORY | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER),
                      ==, 0);
  }
}

long
__wrap_syscall (long number, ...)
{
  va_list arguments;

  errno = ENOSYS;
  if (number != SYS_perf_event_open)
    return -1;

  va_start (arguments, number);
  const struct perf_event_attr *attr = va_arg (arguments, const struct perf_event_attr *);
  pid_t tid = va_arg (arguments, pid_t);
  int cpu = va_arg (arguments, int);
  va_end (arguments);

  judge (attr, tid);
  /* Some events are on only one type of core, and some on none. */
  errno = attr->config1 == 1 ? ENOENT : EINVAL;
  if (attr->config1 == 1 ? cpu != 0 : attr->config1 == 2)
    return -1;
  return fcntl (event, F_DUPFD_CLOEXEC, 0);
}

int
__wrap_ioctl (int fd, unsigned long request, void *argument)
{
  struct stat status, events;

  g_assert_true (fstat (fd, &status) == 0 && fstat (event, &events) == 0 &&
                 status.st_ino == events.st_ino);
  if (request == PERF_EVENT_IOC_ID)
    *(guint64 *) argument = (guint64) fd;
  return lseek (fd, 0, SEEK_SET) == 0 ? 0 : -1;
}

/* Either is met with, and the own-process grant can do less in one. */
bool
__wrap_ember_proc_is_in_pid_namespace (void)
{
  return grant == EMBER_GRANT_SYSTEM_STACKS;
}

int
__wrap_ember_tracefs_get (void)
{
  return tracefs;
}

/* Descriptors are given out lowest first, so one that has leaked raises the sum. */
static int
sum_free_descriptors (void)
{
  int sum = 0;

  for (int from = 0; from < 64; from += 2) {
    int fd = fcntl (event, F_DUPFD_CLOEXEC, from);

    sum += fd;
    close (fd);
  }
  return sum;
}

static void
serve (EmberSession *session, FuzzInput bytes)
{
  EmberRequest request = { 0 };
  char start[sizeof "secret"] = "";
  int fd;

  memcpy (&request, bytes.data, MIN (bytes.size, sizeof request));

  EmberReply reply = ember_session_serve (session, &request, &fd);
  if (fd < 0)
    return;
  g_assert_cmpint (reply.error, ==, 0);
  if (grant == EMBER_GRANT_OWN && pread (fd, start, sizeof start - 1, 0) > 0)
    g_assert_cmpstr (start, !=, "secret");
  close (fd);
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  FuzzInput input = { data, size };

  if (event < 0)
    make_machine ();
  grant = fuzz_take (&input, 1) % EMBER_N_GRANTS;

  int free_before = sum_free_descriptors ();
  EmberSession *session = ember_session_new (grant, check_owner);
  while (input.size > 0)
    serve (session, fuzz_take_part (&input));
  ember_session_free (session);
  g_assert_cmpint (sum_free_descriptors (), ==, free_before);
  return 0;
}
