#include "record/marks/server.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/socket.h>

#include "record/marks/ring.h"
#include "record/system.h"

/* The library sends this with its NUL, and waits for one byte that comes with a descriptor. */
#define REQUEST "CreatRing"

/* The library aborts on a message that is longer than the ring, so none is smaller than the 252 KiB
 * that programs get from Sysprof. */
#define N_LARGE_RINGS 64
#define LARGE_RING_BYTES (4U << 20)
#define SMALL_RING_BYTES (256U << 10)
#define MAX_QUEUED_BYTES ((gsize) 128 << 20)

#define ROUND_MS 10
#define BUSY_ROUND_MS 1
#define REAP_NS (250 * EMBER_NS_PER_MS)
#define N_ASKERS 1024

typedef struct {
  gint32 pid;
  gint32 own_pid; /* in its own namespace, which is what its frames bear */
  guint64 time_ns;
} Asker;

typedef struct {
  EmberMarkRing *ring;
  guint32 number;
  Asker asker;
  gboolean is_identified;
} Lease;

struct _EmberMarkServer {
  int socket;
  int stop_fd;
  GThread *thread;

  /* The thread's. */
  GArray *leases;
  Asker askers[N_ASKERS]; /* the latest, by the numbers of their rings */
  guint32 n_asked;
  gboolean is_busy;
  gboolean has_hung_up; /* either side: no more requests are read */
  EmberMarkLosses losses;

  GMutex lock;
  GQueue batches;
  gsize queued_bytes;
};

void
ember_mark_batch_free (EmberMarkBatch *batch)
{
  g_free (batch->bytes);
  g_free (batch);
}

EmberMarkServer *
ember_mark_server_new (int *program_fd)
{
  int stop_fd = eventfd (0, EFD_CLOEXEC);
  int ends[2];

  /* In packets, stray bytes from one process cannot garble the request of another. */
  if (stop_fd < 0 || socketpair (AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0) {
    ember_close (&stop_fd);
    return NULL;
  }
  setsockopt (ends[0], SOL_SOCKET, SO_PASSCRED, &(int){ 1 }, sizeof (int));

  EmberMarkServer *server = g_new0 (EmberMarkServer, 1);
  server->socket = ends[0];
  server->stop_fd = stop_fd;
  server->leases = g_array_new (FALSE, FALSE, sizeof (Lease));
  g_mutex_init (&server->lock);
  *program_fd = ends[1];
  return server;
}

static gboolean
is_ready (int socket, short event)
{
  struct pollfd watch = { socket, event, 0 };

  return poll (&watch, 1, 0) > 0 && (watch.revents & event) != 0;
}

/* All processes read their answers from one socket, so two that ask at once may get each other's
 * ring. The frames tell. FALSE while the one that has it may be among those yet to be answered. */
static gboolean
identify (const EmberMarkServer *server, Lease *lease, gint32 own_pid)
{
  if (own_pid == lease->asker.own_pid)
    return TRUE;
  for (guint32 step = 2; own_pid > 0 && step < N_ASKERS; step++) {
    guint32 number = step % 2 == 0 ? lease->number + step / 2 : lease->number - step / 2;
    const Asker *asker = &server->askers[number % N_ASKERS];

    if (asker->own_pid == own_pid) {
      lease->asker = *asker;
      return TRUE;
    }
  }
  if (!server->has_hung_up && is_ready (server->socket, POLLIN))
    return FALSE;
  lease->asker.pid = 0;
  return TRUE;
}

/* Returns whether it has. */
static gboolean
empty (EmberMarkServer *server, Lease *lease)
{
  if (!lease->is_identified) {
    gint32 own_pid = ember_mark_ring_peek_pid (lease->ring);

    if (own_pid < 0)
      return TRUE;
    if (!identify (server, lease, own_pid))
      return FALSE;
    lease->is_identified = TRUE;
  }

  EmberMarkHaul haul = ember_mark_ring_empty (lease->ring);

  server->losses.n_damaged += haul.is_damaged != FALSE;
  server->losses.n_full += haul.was_full != FALSE;
  server->is_busy |= haul.is_busy;
  if (haul.bytes == NULL)
    return TRUE;

  EmberMarkBatch batch = { lease->number,   lease->asker.pid, lease->asker.time_ns,
                           ember_now_ns (), haul.bytes,       haul.size };
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&server->lock);

  if (server->queued_bytes + haul.size > MAX_QUEUED_BYTES) {
    server->losses.dropped_bytes += haul.size;
    g_free (haul.bytes);
  } else {
    server->queued_bytes += haul.size;
    g_queue_push_tail (&server->batches, g_memdup2 (&batch, sizeof batch));
  }
  return TRUE;
}

/* Oldest first, since a thread mostly sets counters that an older one has defined. */
static void
empty_all (EmberMarkServer *server, gboolean reap)
{
  guint n_kept = 0;

  for (guint i = 0; i < server->leases->len; i++) {
    Lease lease = g_array_index (server->leases, Lease, i);
    gboolean is_over = reap && !ember_mark_ring_has_writer (lease.ring);

    if (empty (server, &lease) && is_over)
      ember_mark_ring_free (lease.ring);
    else
      g_array_index (server->leases, Lease, n_kept++) = lease;
  }
  g_array_set_size (server->leases, n_kept);
}

/* Returns the sender's pid, which is 0 if unknown; or -1 for anything but a request. */
static gint32
receive_request (int socket)
{
  char text[sizeof REQUEST + 1];
  struct iovec part = { text, sizeof text };
  /* With no room for descriptors, the kernel closes any that were sent. */
  union {
    struct cmsghdr header;
    char bytes[CMSG_SPACE (sizeof (struct ucred))];
  } control = { 0 };
  struct msghdr message = {
    .msg_iov = &part, .msg_iovlen = 1, .msg_control = &control, .msg_controllen = sizeof control
  };
  struct ucred sender = { 0 };

  if (recvmsg (socket, &message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC) != sizeof REQUEST ||
      memcmp (text, REQUEST, sizeof REQUEST) != 0)
    return -1;
  if (control.header.cmsg_type == SCM_CREDENTIALS)
    memcpy (&sender, CMSG_DATA (&control.header), sizeof sender);
  return sender.pid;
}

static gboolean
send_ring (int socket, int fd)
{
  struct iovec part = { (char[]){ 0 }, 1 };
  union {
    struct cmsghdr header;
    char bytes[CMSG_SPACE (sizeof fd)];
  } control = { .bytes = { 0 } };
  struct msghdr message = {
    .msg_iov = &part, .msg_iovlen = 1, .msg_control = &control, .msg_controllen = sizeof control
  };

  control.header.cmsg_len = CMSG_LEN (sizeof fd);
  control.header.cmsg_level = SOL_SOCKET;
  control.header.cmsg_type = SCM_RIGHTS;
  memcpy (CMSG_DATA (&control.header), &fd, sizeof fd);
  return sendmsg (socket, &message, MSG_DONTWAIT | MSG_NOSIGNAL) == 1;
}

static void
answer (EmberMarkServer *server, gint32 pid)
{
  gint64 own_pid = ember_read_status (pid, "NSpid", TRUE);
  Lease lease = { .number = server->n_asked++,
                  .asker = { pid, own_pid > 0 ? (gint32) own_pid : pid, ember_now_ns () } };
  ember_autofd int fd = -1;

  server->askers[lease.number % N_ASKERS] = lease.asker;
  if (server->leases->len >= N_LARGE_RINGS)
    empty_all (server, TRUE);
  if (server->leases->len < EMBER_MAX_MARK_RINGS)
    lease.ring = ember_mark_ring_new (
        server->leases->len < N_LARGE_RINGS ? LARGE_RING_BYTES : SMALL_RING_BYTES, &fd);
  if (lease.ring != NULL)
    g_array_append_val (server->leases, lease);

  /* After a byte without a descriptor, the thread goes on without marks. */
  if (lease.ring == NULL || !send_ring (server->socket, fd)) {
    server->losses.n_refused++;
    send (server->socket, "", 1, MSG_DONTWAIT | MSG_NOSIGNAL);
  }
}

static gpointer
serve (gpointer data)
{
  EmberMarkServer *server = data;
  struct pollfd watches[] = { { server->stop_fd, POLLIN, 0 }, { server->socket, POLLIN, 0 } };
  struct pollfd *program = &watches[1];
  guint64 next_reap_ns = 0;

  while (watches[0].revents == 0) {
    /* A request is left unread until there is room for its answer. */
    program->events = is_ready (server->socket, POLLOUT) ? POLLIN | POLLRDHUP : POLLOUT;
    if (poll (watches, G_N_ELEMENTS (watches),
              server->leases->len == 0 ? -1
              : server->is_busy        ? BUSY_ROUND_MS
                                       : ROUND_MS) < 0)
      continue;

    gint32 pid = program->revents & POLLIN ? receive_request (server->socket) : -1;
    if (pid >= 0)
      answer (server, pid);
    /* Requests outlast their senders. */
    if (pid < 0 && (program->revents & (POLLHUP | POLLRDHUP)) != 0) {
      server->has_hung_up = TRUE;
      program->fd = -1;
    }

    gboolean reap = ember_now_ns () >= next_reap_ns;
    server->is_busy = FALSE;
    empty_all (server, reap);
    if (reap)
      next_reap_ns = ember_now_ns () + REAP_NS;
  }
  server->has_hung_up = TRUE;
  empty_all (server, FALSE);
  return NULL;
}

void
ember_mark_server_start (EmberMarkServer *server)
{
  server->thread = g_thread_new ("ember-marks", serve, server);
}

EmberMarkLosses
ember_mark_server_stop (EmberMarkServer *server)
{
  eventfd_write (server->stop_fd, 1);
  if (server->thread != NULL)
    g_thread_join (g_steal_pointer (&server->thread));
  ember_close (&server->socket);
  for (guint i = 0; i < server->leases->len; i++)
    ember_mark_ring_free (g_array_index (server->leases, Lease, i).ring);
  g_array_set_size (server->leases, 0);
  return server->losses;
}

void
ember_mark_server_free (EmberMarkServer *server)
{
  ember_mark_server_stop (server);
  close (server->stop_fd);
  g_array_unref (server->leases);
  g_queue_clear_full (&server->batches, (GDestroyNotify) ember_mark_batch_free);
  g_mutex_clear (&server->lock);
  g_free (server);
}

EmberMarkBatch *
ember_mark_server_pop (EmberMarkServer *server, guint64 time_ns)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&server->lock);
  const EmberMarkBatch *batch = g_queue_peek_head (&server->batches);

  if (batch == NULL || batch->taken_ns > time_ns)
    return NULL;
  server->queued_bytes -= batch->size;
  return g_queue_pop_head (&server->batches);
}
