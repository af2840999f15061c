#include "events/counting.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "events/proc.h"

/* A handle is a descriptor plus one. Only those in the table can be named, so that none of the
 * process's other descriptors can. */
typedef enum {
  UNUSED,
  COUNTER,
  SELF_STARTING, /* by its leader, or at an exec */
  RING,
} Kind;

static Kind
get_kind (const EmberCounters *counters, uint64_t handle)
{
  return handle >= 1 && handle <= counters->n_kinds ? counters->kinds[handle - 1] : UNUSED;
}

static bool
is_counter (const EmberCounters *counters, uint64_t handle)
{
  return get_kind (counters, handle) == COUNTER || get_kind (counters, handle) == SELF_STARTING;
}

static int
to_fd (uint64_t handle)
{
  return (int) handle - 1;
}

static int
keep (EmberCounters *counters, int fd, Kind kind)
{
  if ((uint32_t) fd >= counters->n_kinds) {
    uint32_t n_kinds = 2 * (uint32_t) fd + 1;
    uint8_t *kinds = realloc (counters->kinds, n_kinds);

    if (kinds == NULL)
      return ENOMEM;
    memset (kinds + counters->n_kinds, UNUSED, n_kinds - counters->n_kinds);
    counters->kinds = kinds;
    counters->n_kinds = n_kinds;
  }
  counters->kinds[fd] = (uint8_t) kind;
  return 0;
}

static int
check_owner (const EmberCounters *counters, int task, EmberStep *step)
{
  int error = task >= 0 ? counters->check (task) : 0;

  if (error == EACCES)
    *step = EMBER_STEP_GRANT;
  return error;
}

/* A descriptor, or the negated errno. The event goes by number; if the folder's task is still there
 * afterwards and still the client's, that number was its own throughout. */
static int
open_event (const EmberCounters *counters, struct perf_event_attr *attr, pid_t tid, int cpu,
            int leader, EmberStep *step)
{
  int task = -1;

  *step = EMBER_STEP_EVENT;
  if (counters->grant == EMBER_GRANT_OWN && tid == -1) {
    *step = EMBER_STEP_GRANT;
    return -EACCES;
  }
  if (counters->grant == EMBER_GRANT_OWN && tid != 0 && (task = ember_proc_open (tid)) < 0)
    return task;

  int fd = -check_owner (counters, task, step);
  if (fd == 0) {
    fd = (int) syscall (SYS_perf_event_open, attr, tid, cpu, leader, PERF_FLAG_FD_CLOEXEC);

    int error = fd < 0 ? errno : check_owner (counters, task, step);
    if (error != 0 && fd >= 0)
      close (fd);
    fd = error != 0 ? -error : fd;
  }
  if (task >= 0)
    close (task);
  return fd;
}

static struct perf_event_attr
make_attr (bool has_ring)
{
  return (struct perf_event_attr){
    .size = sizeof (struct perf_event_attr),
    .type = PERF_TYPE_SOFTWARE,
    .config = PERF_COUNT_SW_DUMMY,
    .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
    .sample_type = has_ring ? EMBER_COUNT_SAMPLE_TYPE : 0,
    .sample_id_all = has_ring,
    .use_clockid = has_ring,
    .clockid = has_ring ? CLOCK_MONOTONIC : 0,
    .disabled = 1,
    .exclude_kernel = 1,
    .exclude_hv = 1,
  };
}

static bool
names_place (const EmberRequest *request)
{
  return request->cpu >= -1 && (request->tid > 0 || (request->tid == -1 && request->cpu >= 0));
}

static int
open_counter (EmberCounters *counters, const EmberRequest *request, EmberReply *reply,
              EmberStep *step)
{
  const uint32_t flags = request->flags;
  struct perf_event_attr attr = make_attr (request->ring != 0);

  if (!names_place (request) || (request->leader != 0 && !is_counter (counters, request->leader)) ||
      (request->ring != 0 && get_kind (counters, request->ring) != RING))
    return EINVAL;

  *step = EMBER_STEP_EVENT;
  int error = ember_spec_apply (&request->spec, &attr);
  if (error != 0)
    return error;
  if (counters->grant == EMBER_GRANT_OWN && ember_spec_reaches_others (&request->spec))
    return EACCES;

  attr.disabled = request->leader == 0;
  attr.enable_on_exec = request->leader == 0 && (flags & EMBER_COUNT_ON_EXEC) != 0;
  attr.inherit = (flags & EMBER_COUNT_INHERIT) != 0;
  attr.inherit_stat = (flags & EMBER_COUNT_REPORT_EXITS) != 0;
  attr.task = (flags & EMBER_COUNT_REPORT_TASKS) != 0;
  attr.comm = attr.task;

  int fd = open_event (counters, &attr, request->tid, request->cpu, to_fd (request->leader), step);
  if (fd < 0)
    return -fd;

  *step = EMBER_STEP_RING;
  bool is_driven = attr.disabled && !attr.enable_on_exec;
  if ((request->ring != 0 && ioctl (fd, PERF_EVENT_IOC_SET_OUTPUT, to_fd (request->ring)) != 0) ||
      (is_driven && (flags & EMBER_COUNT_AT_ONCE) != 0 &&
       ioctl (fd, PERF_EVENT_IOC_ENABLE, 0) != 0))
    error = errno;
  else
    error = keep (counters, fd, is_driven ? COUNTER : SELF_STARTING);

  if (error != 0)
    close (fd);
  else
    reply->handle = (uint64_t) fd + 1;
  return error;
}

/* A CPU's ring can take any thread's records, so it belongs to the serving thread, which outlasts
 * them. */
static int
open_ring (EmberCounters *counters, const EmberRequest *request, EmberReply *reply, EmberStep *step,
           int *client_fd)
{
  struct perf_event_attr attr = make_attr (true);

  if (request->cpu < 0)
    return EINVAL;
  attr.watermark = 1;
  attr.wakeup_watermark = 1;

  int fd = open_event (counters, &attr, 0, request->cpu, -1, step);
  if (fd < 0)
    return -fd;

  int error = keep (counters, fd, RING);
  if (error != 0) {
    close (fd);
    return error;
  }
  reply->handle = (uint64_t) fd + 1;
  *client_fd = fcntl (fd, F_DUPFD_CLOEXEC, 0);
  return *client_fd < 0 ? errno : 0;
}

static int
switch_all (const EmberCounters *counters, bool enable)
{
  for (uint32_t handle = 1; handle <= counters->n_kinds; handle++)
    if ((enable ? get_kind (counters, handle) == COUNTER : is_counter (counters, handle)) &&
        ioctl (to_fd (handle), enable ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0) != 0)
      return errno;
  return 0;
}

int
ember_counters_serve (EmberCounters *counters, const EmberRequest *request, EmberReply *reply,
                      EmberStep *step, int *fd)
{
  if ((request->flags & ~(uint32_t) EMBER_COUNT_ALL_FLAGS) != 0)
    return EINVAL;

  switch (request->op) {
  case EMBER_OP_OPEN_COUNTER:
    return open_counter (counters, request, reply, step);
  case EMBER_OP_OPEN_COUNTER_RING:
    return open_ring (counters, request, reply, step, fd);
  case EMBER_OP_ENABLE_COUNTERS:
  case EMBER_OP_DISABLE_COUNTERS:
    *step = EMBER_STEP_EVENT;
    return switch_all (counters, request->op == EMBER_OP_ENABLE_COUNTERS);
  case EMBER_OP_READ_COUNTER:
    if (!is_counter (counters, request->handle))
      return EINVAL;
    *step = EMBER_STEP_EVENT;
    ssize_t size = read (to_fd (request->handle), &reply->count, sizeof reply->count);
    return size == sizeof reply->count ? 0 : size < 0 ? errno : EBUSY;
  case EMBER_OP_CLOSE_COUNTER:
    if (!is_counter (counters, request->handle))
      return EINVAL;
    counters->kinds[request->handle - 1] = UNUSED;
    close (to_fd (request->handle));
    return 0;
  default:
    return EINVAL;
  }
}

void
ember_counters_close (EmberCounters *counters)
{
  for (uint32_t handle = 1; handle <= counters->n_kinds; handle++)
    if (get_kind (counters, handle) != UNUSED)
      close (to_fd (handle));
  free (counters->kinds);
  counters->kinds = NULL;
  counters->n_kinds = 0;
}
