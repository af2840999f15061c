#include "ui/recorder/output-pipe.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <glib/gi18n.h>
#include <poll.h>
#include <unistd.h>

#define KEPT_BYTES 65536U
#define MAX_LINE_CHARACTERS 1000
#define ESC 0x1b

typedef enum {
  IN_TEXT,
  AFTER_RETURN,
  AFTER_ESCAPE,
  IN_CONTROL_SEQUENCE, /* ESC [ ... a letter */
  IN_SYSTEM_COMMAND,   /* ESC ] ... BEL, or ESC \ */
} Parsing;

struct _EmberOutputPipe {
  int fd;

  GMutex lock; /* over reading, and these two */
  GString *pending;
  gboolean dropped;

  Parsing parsing;
  guint column;
};

static void
pipe_clear (gpointer data)
{
  EmberOutputPipe *self = data;

  close (self->fd);
  g_mutex_clear (&self->lock);
  g_string_free (self->pending, TRUE);
}

/* Returns FALSE once nothing more can come. */
static gboolean
read_some (EmberOutputPipe *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  char bytes[KEPT_BYTES];
  ssize_t length = read (self->fd, bytes, sizeof bytes);

  if (length <= 0)
    return length < 0 && (errno == EAGAIN || errno == EINTR);

  g_string_append_len (self->pending, bytes, length);
  if (self->pending->len > 2 * KEPT_BYTES) {
    g_string_erase (self->pending, 0, (gssize) (self->pending->len - KEPT_BYTES));
    self->dropped = TRUE;
  }
  return TRUE;
}

static gpointer
drain (gpointer data)
{
  EmberOutputPipe *self = data;
  struct pollfd readable = { .fd = self->fd, .events = POLLIN };

  do
    poll (&readable, 1, -1);
  while (read_some (self));
  ember_output_pipe_free (self);
  return NULL;
}

EmberOutputPipe *
ember_output_pipe_new (int *write_fd, GError **error)
{
  EmberOutputPipe *self;
  int fds[2];

  if (!g_unix_open_pipe (fds, FD_CLOEXEC, error))
    return NULL;
  g_unix_set_fd_nonblocking (fds[0], TRUE, NULL);

  self = g_atomic_rc_box_new0 (EmberOutputPipe);
  self->fd = fds[0];
  self->pending = g_string_new (NULL);
  g_mutex_init (&self->lock);
  g_thread_unref (g_thread_new ("output", drain, g_atomic_rc_box_acquire (self)));
  *write_fd = fds[1];
  return self;
}

void
ember_output_pipe_free (EmberOutputPipe *pipe)
{
  g_atomic_rc_box_release_full (pipe, pipe_clear);
}

/* Returns whether @character is part of an escape sequence. */
static gboolean
skip_escape (EmberOutputPipe *self, gunichar character)
{
  Parsing before = self->parsing;

  if (character == ESC)
    self->parsing = AFTER_ESCAPE;
  else if (before == IN_TEXT || before == AFTER_RETURN || character == '\n')
    return FALSE;
  else if (before == AFTER_ESCAPE && character == '[')
    self->parsing = IN_CONTROL_SEQUENCE;
  else if (before == AFTER_ESCAPE && character == ']')
    self->parsing = IN_SYSTEM_COMMAND;
  else if (before == IN_SYSTEM_COMMAND ? character == '\a'
                                       : character >= (before == AFTER_ESCAPE ? '0' : '@'))
    self->parsing = IN_TEXT;
  return TRUE;
}

static void
append_character (EmberOutputPipe *self, GString *text, gunichar character)
{
  if (character == '\r') {
    self->parsing = AFTER_RETURN;
    return;
  }
  if (self->parsing == AFTER_RETURN && character != '\n') {
    g_string_append_c (text, '\r');
    self->column = 0;
    self->parsing = IN_TEXT;
  }
  if (skip_escape (self, character))
    return;

  self->parsing = IN_TEXT;
  if (character == '\n' || self->column == MAX_LINE_CHARACTERS) {
    g_string_append_c (text, '\n');
    self->column = 0;
  }
  if (character == '\t' || !g_unichar_iscntrl (character)) {
    g_string_append_unichar (text, character);
    self->column++;
  }
}

/* Returns how many bytes it used: a character that is cut short waits for its end. */
static gsize
decode (EmberOutputPipe *self, const GString *bytes, GString *text)
{
  gsize at = 0;

  while (at < bytes->len) {
    gsize left = bytes->len - at;
    gunichar character = g_utf8_get_char_validated (bytes->str + at, (gssize) left);
    gsize length = (gsize) g_utf8_skip[(guchar) bytes->str[at]];

    if (character == (gunichar) -2 && left < length)
      break;
    if (character >= (gunichar) -2) {
      character = 0xfffd;
      length = 1;
    }
    append_character (self, text, character);
    at += length;
  }
  return at;
}

char *
ember_output_pipe_take (EmberOutputPipe *pipe)
{
  GString *text = g_string_new (NULL);
  g_autoptr (GString) bytes = NULL;
  gboolean dropped;
  gsize used;

  /* The thread may not have woken yet for the last words of a command that has ended. */
  read_some (pipe);

  g_mutex_lock (&pipe->lock);
  bytes = g_steal_pointer (&pipe->pending);
  pipe->pending = g_string_new (NULL);
  dropped = pipe->dropped;
  pipe->dropped = FALSE;
  g_mutex_unlock (&pipe->lock);

  if (dropped) {
    g_string_append_printf (text, "\n%s\n", _ ("[Some output is left out here.]"));
    pipe->parsing = IN_TEXT;
    pipe->column = 0;
  }
  used = decode (pipe, bytes, text);

  g_mutex_lock (&pipe->lock);
  g_string_prepend_len (pipe->pending, bytes->str + used, (gssize) (bytes->len - used));
  g_mutex_unlock (&pipe->lock);
  return g_string_free (text, text->len == 0);
}
