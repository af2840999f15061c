#include "events/wire.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

/* Exactly one descriptor: CMSG_SPACE() would round up to room for two. */
#define CONTROL_SIZE CMSG_LEN (sizeof (int))

typedef union {
  struct cmsghdr header;
  char bytes[CMSG_SPACE (sizeof (int))];
} Control;

const char *
ember_grant_get_argument (EmberGrant grant)
{
  static const char *const arguments[EMBER_N_GRANTS] = { "own", "system", "system-stacks" };

  return arguments[grant];
}

int
ember_wire_send (int socket, const void *message, size_t size, int fd)
{
  Control control = { .bytes = { 0 } };
  struct iovec part = { (void *) message, size };
  struct msghdr header = { .msg_iov = &part, .msg_iovlen = 1 };

  if (fd >= 0) {
    control.header = (struct cmsghdr){ CONTROL_SIZE, SOL_SOCKET, SCM_RIGHTS };
    memcpy (CMSG_DATA (&control.header), &fd, sizeof fd);
    header.msg_control = &control;
    header.msg_controllen = sizeof control;
  }
  if (TEMP_FAILURE_RETRY (sendmsg (socket, &header, MSG_NOSIGNAL)) < 0)
    return errno == ECONNRESET ? EPIPE : errno;
  return 0;
}

int
ember_wire_receive (int socket, void *message, size_t size, int *fd)
{
  Control control = { .bytes = { 0 } };
  struct iovec part = { message, size };
  struct msghdr header = { .msg_iov = &part, .msg_iovlen = 1 };

  if (fd != NULL) {
    *fd = -1;
    header.msg_control = &control;
    header.msg_controllen = CONTROL_SIZE;
  }

  ssize_t received = TEMP_FAILURE_RETRY (recvmsg (socket, &header, MSG_CMSG_CLOEXEC));
  if (received <= 0)
    return received == 0 || errno == ECONNRESET ? EPIPE : errno;

  int passed = -1;
  if (header.msg_controllen >= CONTROL_SIZE && control.header.cmsg_type == SCM_RIGHTS)
    memcpy (&passed, CMSG_DATA (&control.header), sizeof passed);

  int error = 0;
  if ((size_t) received != size || (header.msg_flags & MSG_TRUNC) != 0)
    error = EPROTO;
  else if ((header.msg_flags & MSG_CTRUNC) != 0)
    error = fd != NULL ? EMFILE : EPROTO;

  if (error == 0 && fd != NULL)
    *fd = passed;
  else if (passed >= 0)
    close (passed);
  return error;
}

FILE *
ember_wire_begin_list (void)
{
  int fd = memfd_create ("emberline-list", MFD_CLOEXEC);
  FILE *list = fd >= 0 ? fdopen (fd, "w") : NULL;

  if (fd >= 0 && list == NULL)
    close (fd);
  return list;
}

int
ember_wire_end_list (FILE *list, int *fd)
{
  int error = fflush (list) != 0 || ferror (list) ? (errno == EFBIG ? EFBIG : ENOMEM) : 0;

  if (error == 0 && (*fd = fcntl (fileno (list), F_DUPFD_CLOEXEC, 0)) < 0)
    error = errno;
  fclose (list);
  return error;
}
