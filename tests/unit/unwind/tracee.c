#include "tracee.h"

#include <fcntl.h>
#include <gio/gunixsocketaddress.h>
#include <glib/gstdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>

/* One exchange in GDB's remote protocol. The reply lasts until the next. */
static const char *
ask_qemu (Tracee *tracee, const char *request)
{
  static char reply[4096];
  char packet[48];
  guint8 sum = 0;
  gsize length = 0;
  char *end;

  for (const char *c = request; *c != '\0'; c++)
    sum += (guint8) *c;
  g_snprintf (packet, sizeof packet, "$%s#%02x", request, sum);
  g_socket_send (tracee->debugger, packet, strlen (packet), NULL, NULL);
  do {
    gssize n =
        g_socket_receive (tracee->debugger, reply + length, sizeof reply - 1 - length, NULL, NULL);
    g_assert_cmpint (n, >, 0);
    length += n;
    reply[length] = '\0';
  } while ((end = strchr (reply, '#')) == NULL || strlen (end) < 3);
  g_socket_send (tracee->debugger, "+", 1, NULL, NULL);
  *end = '\0';
  return strchr (reply, '$') + 1;
}

static void
connect_to_qemu (Tracee *tracee, const char *path)
{
  g_autoptr (GSocketAddress) address = g_unix_socket_address_new (path);

  tracee->debugger = g_socket_new (G_SOCKET_FAMILY_UNIX, G_SOCKET_TYPE_STREAM, 0, NULL);
  while (!g_socket_connect (tracee->debugger, address, NULL, NULL)) {
    g_assert_cmpint (waitpid (tracee->pid, NULL, WNOHANG), ==, 0);
    g_usleep (5000);
  }
  g_unlink (path);
}

static void
fetch_from_qemu (Tracee *tracee)
{
  const char *hex = ask_qemu (tracee, "g");
  guint8 *bytes = (guint8 *) tracee->registers;

  for (gsize i = 0; i < sizeof tracee->registers; i++)
    bytes[i] = g_ascii_xdigit_value (hex[2 * i]) * 16 + g_ascii_xdigit_value (hex[2 * i + 1]);
  tracee->register_mask = (G_GUINT64_CONSTANT (1) << 33) - 1;
  tracee->fp = tracee->registers[29];
  tracee->lr = tracee->registers[30];
  tracee->sp = tracee->registers[31];
  tracee->pc = tracee->registers[32];
}

static void
fetch_by_ptrace (Tracee *tracee)
{
  struct user_regs_struct r;

  g_assert_no_errno (ptrace (PTRACE_GETREGS, tracee->pid, NULL, &r));

  guint64 values[] = { r.rax, r.rbx, r.rcx, r.rdx, r.rsi, r.rdi, r.rbp, r.rsp, r.rip, r.eflags,
                       r.cs,  r.ss,  r.r8,  r.r9,  r.r10, r.r11, r.r12, r.r13, r.r14, r.r15 };
  memcpy (tracee->registers, values, sizeof values);
  tracee->register_mask = 0xff0fff;
  tracee->fp = r.rbp;
  tracee->sp = r.rsp;
  tracee->pc = r.rip;
}

static void
fetch_registers (Tracee *tracee)
{
  if (tracee->debugger != NULL)
    fetch_from_qemu (tracee);
  else
    fetch_by_ptrace (tracee);
}

void
tracee_start (Tracee *tracee, EmberArch arch, char **argv)
{
  g_autofree char *socket = g_strconcat (argv[0], ".socket", NULL);

  *tracee = (Tracee){ .arch = arch, .word_size = arch == EMBER_ARCH_X86 ? 4 : 8, .pid = fork () };
  if (tracee->pid == 0) {
    prctl (PR_SET_PDEATHSIG, SIGKILL);
    clearenv (); /* glibc would spend most of the steps on it */
    if (arch == EMBER_ARCH_ARM64) {
      execlp ("qemu-aarch64", "qemu-aarch64", "-cpu", "max,pauth-impdef=on", "-L",
              "/usr/aarch64-linux-gnu", "-g", socket, argv[0], NULL);
    } else {
      ptrace (PTRACE_TRACEME, 0, NULL, NULL);
      execv (argv[0], argv);
    }
    _exit (127);
  }

  if (arch == EMBER_ARCH_ARM64)
    connect_to_qemu (tracee, socket);
  else
    g_assert_no_errno (waitpid (tracee->pid, NULL, 0));

  g_autofree char *path = g_strdup_printf ("/proc/%d/mem", tracee->pid);
  tracee->memory = open (path, O_RDONLY | O_CLOEXEC);
  g_assert_no_errno (tracee->memory);
  fetch_registers (tracee);
}

void
tracee_run_to (Tracee *tracee, guint64 address)
{
  if (tracee->debugger != NULL) {
    g_autofree char *request = g_strdup_printf ("Z0,%" G_GINT64_MODIFIER "x,4", address);

    ask_qemu (tracee, request);
    ask_qemu (tracee, "c");
    request[0] = 'z';
    ask_qemu (tracee, request);
  } else {
    long code = ptrace (PTRACE_PEEKTEXT, tracee->pid, address, NULL);

    g_assert_no_errno (ptrace (PTRACE_POKETEXT, tracee->pid, address, (code & ~0xffL) | 0xcc));
    g_assert_no_errno (ptrace (PTRACE_CONT, tracee->pid, NULL, NULL));
    g_assert_no_errno (waitpid (tracee->pid, NULL, 0));
    g_assert_no_errno (ptrace (PTRACE_POKETEXT, tracee->pid, address, code));
    g_assert_no_errno (
        ptrace (PTRACE_POKEUSER, tracee->pid, offsetof (struct user, regs.rip), address));
  }
  fetch_registers (tracee);
}

/* Stopping between an exclusive load and its store makes the store fail, for ever. Such pairs lie
 * in libgcc's small helpers, so this runs on to the helper's return. */
static gboolean
pass_exclusive_access (Tracee *tracee)
{
  guint64 end = tracee->pc;
  guint32 word = 0;

  tracee_read (tracee, end, &word, sizeof word);
  if ((word & 0x3fe00000) != 0x08400000)
    return FALSE;
  while (word != 0xd65f03c0)
    g_assert_cmpuint (tracee_read (tracee, end += 4, &word, sizeof word), ==, sizeof word);

  tracee_run_to (tracee, end);
  return TRUE;
}

gboolean
tracee_step (Tracee *tracee)
{
  int status = -1, signal = 0;

  if (tracee->debugger != NULL) {
    char request[16] = "s";

    if (pass_exclusive_access (tracee))
      return TRUE;

    if (tracee->pending_signal != 0)
      g_snprintf (request, sizeof request, "vCont;S%02x", tracee->pending_signal);

    const char *reply = ask_qemu (tracee, request);
    if (reply[0] == 'T')
      signal = g_ascii_xdigit_value (reply[1]) * 16 + g_ascii_xdigit_value (reply[2]);
    else
      g_assert_no_errno (waitpid (tracee->pid, &status, 0));
  } else {
    g_assert_no_errno (
        ptrace (PTRACE_SINGLESTEP, tracee->pid, NULL, GINT_TO_POINTER (tracee->pending_signal)));
    g_assert_no_errno (waitpid (tracee->pid, &status, 0));
    signal = WIFSTOPPED (status) ? WSTOPSIG (status) : 0;
  }

  if (signal == 0) {
    g_assert_cmpint (status, ==, 0);
    g_clear_object (&tracee->debugger);
    close (tracee->memory);
    return FALSE;
  }
  tracee->pending_signal = signal == SIGTRAP ? 0 : signal;
  fetch_registers (tracee);
  return TRUE;
}

gsize
tracee_read (const Tracee *tracee, guint64 address, gpointer buffer, gsize size)
{
  gssize n = pread (tracee->memory, buffer, size, (off_t) address);

  return MAX (n, 0);
}

gboolean
tracee_read_word (const Tracee *tracee, guint64 address, guint64 *word)
{
  *word = 0;
  return tracee_read (tracee, address, word, tracee->word_size) == tracee->word_size;
}
