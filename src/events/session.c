#include "events/session.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "events/attr.h"
#include "events/proc.h"
#include "events/rings.h"

/* A thread can start while its parent is not yet attached, so the list is read again. */
#define ATTACH_ROUNDS 4

/* Sideband comes first, so that it is enabled before the samples that need it. */
typedef enum {
  SIDEBAND,
  SAMPLES,
  N_KINDS
} Kind;

/* The events on one thread, or on the whole system. */
typedef struct Target {
  struct Target *next;
  pid_t tid;
  int fds[][N_KINDS]; /* by ring */
} Target;

struct EmberSession {
  EmberGrant grant;
  EmberOwnerCheck check;
  EmberRings rings;
  struct perf_event_attr attrs[N_KINDS];
  Target *targets;
  EmberStep step; /* that the request under way has reached */
};

EmberSession *
ember_session_new (EmberGrant grant, EmberOwnerCheck check)
{
  EmberSession *session = calloc (1, sizeof *session);

  if (session != NULL) {
    session->grant = grant;
    session->check = check;
  }
  return session;
}

static void
free_target (const EmberSession *session, Target *target)
{
  for (uint32_t ring = 0; ring < session->rings.n; ring++)
    for (Kind kind = 0; kind < N_KINDS; kind++)
      if (target->fds[ring][kind] >= 0)
        close (target->fds[ring][kind]);
  free (target);
}

void
ember_session_free (EmberSession *session)
{
  for (Target *target = session->targets, *next; target != NULL; target = next) {
    next = target->next;
    free_target (session, target);
  }
  ember_rings_close (&session->rings);
  free (session);
}

static int
refuse (EmberSession *session)
{
  session->step = EMBER_STEP_GRANT;
  return EACCES;
}

static int
check_owner (EmberSession *session, int task)
{
  int error = session->grant == EMBER_GRANT_OWN ? session->check (task) : 0;

  return error == EACCES ? refuse (session) : error;
}

/* Without the kernel, cycles would leave no way to tell a thread's user time from its whole time on
 * the CPU. And a hybrid machine may offer them on some CPUs only. */
static bool
can_use_cycles (const EmberRings *rings, EmberSampling sampling)
{
  sampling.cycles = true;
  for (uint32_t i = 0; i < rings->n; i++)
    if (!sampling.kernel || ember_attr_probe (&sampling, 0, rings->at[i].cpu) != 0)
      return false;
  return true;
}

static int
open_session (EmberSession *session, const EmberRequest *request, EmberReply *reply)
{
  bool copy_stacks = (request->flags & EMBER_FLAG_COPY_STACKS) != 0;
  EmberSampling sampling = { .kernel = (request->flags & EMBER_FLAG_KERNEL) != 0,
                             .frequency_hz = request->frequency_hz };

  if (session->rings.n > 0 || request->frequency_hz < 1 ||
      request->frequency_hz > EMBER_WIRE_MAX_FREQUENCY_HZ)
    return EINVAL;
  if (copy_stacks && session->grant == EMBER_GRANT_SYSTEM)
    return refuse (session);

  int error =
      ember_rings_open (&session->rings, sampling.frequency_hz, copy_stacks, &session->step);
  if (error != 0)
    return error;
  if (copy_stacks)
    sampling.stack_bytes = ember_rings_afford_stack (session->rings.bytes, sampling.frequency_hz);
  else if (session->grant != EMBER_GRANT_SYSTEM)
    sampling.stack_bytes = EMBER_WIRE_TOP_STACK_BYTES;
  sampling.cycles = can_use_cycles (&session->rings, sampling);
  session->attrs[SIDEBAND] = ember_attr_sideband (&sampling);
  session->attrs[SAMPLES] = ember_attr_samples (&sampling);

  reply->n_rings = session->rings.n;
  reply->ring_bytes = session->rings.bytes;
  reply->sample.type = session->attrs[SAMPLES].type;
  reply->sample.stack_bytes = sampling.stack_bytes;
  reply->sample.sample_type = session->attrs[SAMPLES].sample_type;
  reply->sample.register_mask = session->attrs[SAMPLES].sample_regs_user;
  return 0;
}

/* @task is the folder of @tid, which is -1 for the whole system. */
static int
add_target (EmberSession *session, pid_t tid, int task, bool on_exec)
{
  const EmberRings rings = session->rings;
  int error = check_owner (session, task);
  if (error != 0)
    return error;

  session->step = EMBER_STEP_EVENT;
  Target *target = calloc (1, sizeof *target + rings.n * sizeof target->fds[0]);
  if (target == NULL)
    return ENOMEM;

  for (uint32_t ring = 0; ring < rings.n; ring++) {
    for (Kind kind = 0; kind < N_KINDS; kind++) {
      struct perf_event_attr *attr = &session->attrs[kind];
      attr->inherit = tid != -1;
      attr->enable_on_exec = on_exec;
      target->fds[ring][kind] =
          error != 0 ? -error : ember_attr_open (attr, tid, rings.at[ring].cpu);
      error = target->fds[ring][kind] < 0 ? -target->fds[ring][kind] : 0;
    }
  }

  /* The events went by number. If the folder's task is still there and still the client's, that
   * number was its own throughout. Only then do they get a ring to write to. */
  if (error == 0)
    error = check_owner (session, task);
  for (uint32_t ring = 0; error == 0 && ring < rings.n; ring++)
    for (Kind kind = 0; error == 0 && kind < N_KINDS; kind++)
      if (ioctl (target->fds[ring][kind], PERF_EVENT_IOC_SET_OUTPUT, rings.at[ring].fd) != 0)
        error = errno;

  if (error != 0) {
    free_target (session, target);
    return error;
  }
  target->tid = tid;
  target->next = session->targets;
  session->targets = target;
  return 0;
}

static bool
is_attached (const EmberSession *session, pid_t tid)
{
  for (const Target *target = session->targets; target != NULL; target = target->next)
    if (target->tid == tid)
      return true;
  return false;
}

static int
attach_new_threads (EmberSession *session, DIR *tasks, bool on_exec)
{
  rewinddir (tasks);
  for (const struct dirent *entry; (entry = readdir (tasks)) != NULL;) {
    pid_t tid = (pid_t) strtol (entry->d_name, NULL, 10);
    if (tid <= 0 || is_attached (session, tid))
      continue;

    int task = openat (dirfd (tasks), entry->d_name, O_PATH | O_DIRECTORY | O_CLOEXEC);
    int error = task < 0 ? errno : add_target (session, tid, task, on_exec);
    if (task >= 0)
      close (task);
    if (error != 0 && error != ESRCH && error != ENOENT)
      return error;
  }
  return 0;
}

static int
attach (EmberSession *session, int process, bool on_exec)
{
  int fd = openat (process, "task", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (fd < 0)
    return errno == ENOENT ? ESRCH : errno;
  DIR *tasks = fdopendir (fd);
  if (tasks == NULL) {
    close (fd);
    return ENOMEM;
  }

  const Target *at_first = session->targets;
  int error = 0;
  for (int round = 0; error == 0 && round < ATTACH_ROUNDS; round++) {
    const Target *before = session->targets;
    error = attach_new_threads (session, tasks, on_exec);
    if (session->targets == before)
      break;
  }
  closedir (tasks);
  return error == 0 && session->targets == at_first ? ESRCH : error;
}

static int
take_fd (int result, int *fd)
{
  if (result < 0)
    return -result;
  *fd = result;
  return 0;
}

static int
serve_for_process (EmberSession *session, const EmberRequest *request, int *fd)
{
  if (request->pid <= 0)
    return EINVAL;

  session->step = EMBER_STEP_FILE;
  int process = ember_proc_open (request->pid);
  if (process < 0)
    return -process;

  int error;
  if (request->op == EMBER_OP_ATTACH) {
    error = attach (session, process, (request->flags & EMBER_FLAG_ON_EXEC) != 0);
  } else if ((error = check_owner (session, process)) == 0) {
    error = take_fd (request->op == EMBER_OP_OPEN_MAPS
                         ? ember_proc_open_maps (process)
                         : ember_proc_open_code (process, request->address),
                     fd);
    /* It may have run a setuid program in between. */
    if (error == 0 && (error = check_owner (session, process)) != 0) {
      close (*fd);
      *fd = -1;
    }
  }
  close (process);
  return error;
}

static int
switch_all (EmberSession *session, unsigned long command)
{
  session->step = EMBER_STEP_EVENT;
  for (const Target *target = session->targets; target != NULL; target = target->next)
    for (uint32_t ring = 0; ring < session->rings.n; ring++)
      for (Kind kind = 0; kind < N_KINDS; kind++)
        if (ioctl (target->fds[ring][kind], command, 0) != 0)
          return errno;
  return 0;
}

static int
count_lost (EmberSession *session, uint32_t ring, EmberReply *reply)
{
  session->step = EMBER_STEP_EVENT;
  for (const Target *target = session->targets; target != NULL; target = target->next) {
    for (Kind kind = 0; kind < N_KINDS; kind++) {
      struct {
        uint64_t value;
        uint64_t lost;
      } counts;

      if (read (target->fds[ring][kind], &counts, sizeof counts) != sizeof counts)
        return ENOTSUP;
      *(kind == SAMPLES ? &reply->lost_samples : &reply->lost_others) += counts.lost;
    }
  }
  return 0;
}

static int
serve (EmberSession *session, const EmberRequest *request, EmberReply *reply, int *fd)
{
  if (request->version != EMBER_WIRE_VERSION)
    return EPROTO;
  if ((request->flags & ~(uint32_t) EMBER_ALL_FLAGS) != 0)
    return EINVAL;
  if (request->op == EMBER_OP_OPEN)
    return open_session (session, request, reply);
  /* Also refuses whatever comes before OPEN. */
  if (request->ring >= session->rings.n)
    return EINVAL;

  switch (request->op) {
  case EMBER_OP_GET_RING:
    reply->cpu = (uint32_t) session->rings.at[request->ring].cpu;
    session->step = EMBER_STEP_FILE;
    *fd = fcntl (session->rings.at[request->ring].fd, F_DUPFD_CLOEXEC, 0);
    return *fd < 0 ? errno : 0;
  case EMBER_OP_ATTACH_SYSTEM:
    if (session->grant == EMBER_GRANT_OWN)
      return refuse (session);
    return session->targets != NULL ? EINVAL : add_target (session, -1, -1, false);
  case EMBER_OP_ENABLE:
    return switch_all (session, PERF_EVENT_IOC_ENABLE);
  case EMBER_OP_DISABLE:
    return switch_all (session, PERF_EVENT_IOC_DISABLE);
  case EMBER_OP_COUNT_LOST:
    return count_lost (session, request->ring, reply);
  case EMBER_OP_OPEN_KALLSYMS:
    /* Whether addresses show is decided here, by the rights of the opener. */
    session->step = EMBER_STEP_FILE;
    *fd = open ("/proc/kallsyms", O_RDONLY | O_CLOEXEC);
    return *fd < 0 ? errno : 0;
  case EMBER_OP_ATTACH:
  case EMBER_OP_OPEN_MAPS:
  case EMBER_OP_OPEN_CODE:
    return serve_for_process (session, request, fd);
  default:
    return EINVAL;
  }
}

EmberReply
ember_session_serve (EmberSession *session, const EmberRequest *request, int *fd)
{
  EmberReply reply = { .version = EMBER_WIRE_VERSION };

  *fd = -1;
  session->step = EMBER_STEP_REQUEST;
  reply.error = serve (session, request, &reply, fd);
  reply.step = session->step;
  return reply;
}
