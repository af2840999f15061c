/* Nothing here may allocate or take a lock. */
#include "record/keeper.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "record/system.h"

#define TERM_GRACE_MS 2000
#define KILL_ROUNDS 10
#define KILL_ROUND_MS 100

#define PID_LIMIT (1 << 22)
#define MAX_PROCESSES (1 << 17)

/* Not "emberline", so that it outlives a killall of that. */
#define NAME "ember-keeper"

typedef struct {
  pid_t pid;
  pid_t parent;
} Process;

static void
tell (int socket, EmberNews news)
{
  send (socket, &news, sizeof news, MSG_NOSIGNAL);
}

static void
close_all_but (int kept)
{
  if ((kept == 0 || close_range (0, (guint) kept - 1, 0) == 0) &&
      close_range ((guint) kept + 1, ~0U, 0) == 0)
    return;
  for (int fd = (int) sysconf (_SC_OPEN_MAX); fd-- > 0;)
    if (fd != kept)
      close (fd);
}

/* Or 0. */
static pid_t
parse_pid (const char *text)
{
  long pid = strtol (text, NULL, 10);

  return pid > 0 && pid < PID_LIMIT ? (pid_t) pid : 0;
}

/* From "PID (NAME) STATE PARENT …"; zeros if it has gone. */
static Process
read_process (int proc, const char *name)
{
  ember_autofd int folder = openat (proc, name, O_PATH | O_CLOEXEC);
  ember_autofd int fd = openat (folder, "stat", O_RDONLY | O_CLOEXEC);
  char text[128] = "";
  const char *name_end = read (fd, text, sizeof text - 4) > 0 ? strrchr (text, ')') : NULL;

  return name_end != NULL ? (Process){ parse_pid (text), parse_pid (name_end + 3) }
                          : (Process){ 0 };
}

/* None where /proc is missing, or is that of another pid namespace. */
static gsize
list_processes (Process *processes)
{
  ember_autofd int proc = open ("/proc", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  _Alignas(struct dirent64) char entries[8192];
  gsize n = 0;

  if (read_process (proc, "self").pid != getpid ())
    return 0;
  for (gssize size; (size = getdents64 (proc, entries, sizeof entries)) > 0;) {
    for (gssize at = 0; at < size && n < MAX_PROCESSES;) {
      const struct dirent64 *entry = (gpointer) (entries + at);

      if (parse_pid (entry->d_name) != 0)
        processes[n++] = read_process (proc, entry->d_name);
      at += entry->d_reclen;
    }
  }
  return n;
}

static void
signal_process (pid_t pid, int number)
{
  kill (pid, number);
  kill (pid, SIGCONT);
}

static void
signal_descendants (pid_t command, int number)
{
  static Process processes[MAX_PROCESSES];
  static guint8 is_kin[PID_LIMIT];
  gsize n = list_processes (processes);

  if (n == 0 && command > 0)
    signal_process (command, number);
  is_kin[getpid ()] = TRUE;
  /* Pids wrap, so a child may be listed before its parent. */
  for (gboolean found = TRUE; found;) {
    found = FALSE;
    for (const Process *process = processes; process < processes + n; process++) {
      if (is_kin[process->parent] && !is_kin[process->pid]) {
        is_kin[process->pid] = TRUE;
        found = TRUE;
        signal_process (process->pid, number);
      }
    }
  }
  for (gsize i = 0; i < n; i++)
    is_kin[processes[i].pid] = FALSE;
}

/* Returns whether any child is left. */
static gboolean
reap (int socket, pid_t *command)
{
  pid_t ended;
  int status;

  while ((ended = waitpid (-1, &status, WNOHANG)) > 0) {
    if (ended == *command) {
      tell (socket,
            (EmberNews){ EMBER_NEWS_COMMAND_ENDED,
                         WIFSIGNALED (status) ? 128 + WTERMSIG (status) : WEXITSTATUS (status) });
      *command = 0;
    }
  }
  return ended == 0;
}

static void
wake_up (int number)
{
}

/* Until a child ends, @fd is readable, or the @timeout. Returns whether it was @fd. */
static gboolean
doze (int fd, const struct timespec *timeout)
{
  sigset_t others;

  sigfillset (&others);
  sigdelset (&others, SIGCHLD);
  return ppoll (&(struct pollfd){ fd, POLLIN, 0 }, 1, timeout, &others) > 0;
}

/* What is left after this is not ours to end. */
static void
end_all (int socket, pid_t command)
{
  for (int round = 0; round <= KILL_ROUNDS && reap (socket, &command); round++) {
    signal_descendants (command, round == 0 ? SIGTERM : SIGKILL);

    gint64 deadline_ns =
        (gint64) ember_now_ns () + (round == 0 ? TERM_GRACE_MS : KILL_ROUND_MS) * EMBER_NS_PER_MS;
    for (gint64 left_ns;
         reap (socket, &command) && (left_ns = deadline_ns - (gint64) ember_now_ns ()) > 0;)
      doze (-1, &(struct timespec){ left_ns / EMBER_NS_PER_S, left_ns % EMBER_NS_PER_S });
  }
}

void
ember_keeper_run (int socket, pid_t command)
{
  struct rusage usage = { 0 };

  tell (socket, (EmberNews){ EMBER_NEWS_FORKED, command > 0 ? command : -errno });
  close_all_but (socket);
  prctl (PR_SET_NAME, NAME, 0L, 0L, 0L);
  sigaction (SIGCHLD, &(struct sigaction){ .sa_handler = wake_up, .sa_flags = SA_NOCLDSTOP }, NULL);

  while (reap (socket, &command)) {
    if (doze (socket, NULL)) {
      end_all (socket, command);
      _exit (0);
    }
  }

  getrusage (RUSAGE_CHILDREN, &usage);
  gint64 cpu_ns = (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * EMBER_NS_PER_S +
                  (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1000;
  tell (socket, (EmberNews){ EMBER_NEWS_PEAK_KNOWN, usage.ru_maxrss * 1024 });
  tell (socket, (EmberNews){ EMBER_NEWS_ALL_ENDED, cpu_ns });
  _exit (0);
}
