/* obstacles [MS]: passes through everything that makes unwinding hard: once, or for MS of CPU time
 * each. Every obstacle ends in work(), or spins by itself. Link with bare.S. */
#include <alloca.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "burn.h"

/* From bare.S, with no call frame information. */
void bare_leaf (long turns);
void bare_frameless (void (*callback) (void));
void bare_framed (void (*callback) (void));
void bare_sigreturn (void);

static long turns = 2;
static volatile int size = 40;

FRAME static void
work (void)
{
  for (long i = 0; i < turns; i++)
    __asm__ volatile("");
}

FRAME static void
handler (int signal)
{
  work ();
}

FRAME static void
in_signal (void)
{
  kill (getpid (), SIGALRM);
}

FRAME static void
in_vdso (void)
{
  struct timespec now;

  for (long i = 0; i < 1 + turns / 64; i++)
    clock_gettime (CLOCK_MONOTONIC, &now);
}

FRAME static int
compare (const void *a, const void *b)
{
  work ();
  return *(const int *) a - *(const int *) b;
}

FRAME static void
in_library (void)
{
  int numbers[] = { 3, 1, 2 };

  qsort (numbers, 3, sizeof *numbers, compare);
}

FRAME static void
in_plt (void)
{
  for (long i = 0; i < 1 + turns / 8; i++)
    size = abs (size);
}

FRAME static void
in_assembly (void)
{
  bare_leaf (turns);
  bare_frameless (work);
  bare_framed (work);
}

/* With both, GCC finds the caller's frame through a register of its own, and an expression. */
FRAME static void
in_realigned (int a, int b, int c, int d, int e, int f, int g)
{
  _Alignas(64) char aligned[64];
  char *variable = alloca (size + g);

  __asm__ volatile("" : : "r"(aligned), "r"(variable) : "memory");
  work ();
}

FRAME static void
in_odd_frame (void)
{
  in_realigned (1, 2, 3, 4, 5, 6, 7);
}

static void
handle_signal (void)
{
#ifdef __aarch64__
  /* QEMU keeps its trampoline in no file. This is the one that the kernel has in its vDSO. */
  struct {
    void (*handler) (int);
    unsigned long flags;
    void (*restorer) (void);
    unsigned long mask;
  } action = { handler, 0x04000000 /* SA_RESTORER */, bare_sigreturn, 0 };

  syscall (SYS_rt_sigaction, SIGALRM, &action, NULL, sizeof action.mask);
#else
  sigaction (SIGALRM, &(struct sigaction){ .sa_handler = handler }, NULL);
#endif
}

int
main (int argc, char **argv)
{
  void (*const obstacles[]) (void) = { in_signal, in_vdso,     in_library,
                                       in_plt,    in_assembly, in_odd_frame };
  double ms = argc > 1 ? strtod (argv[1], NULL) : 0;

  handle_signal ();
  for (unsigned i = 0; i < sizeof obstacles / sizeof *obstacles; i++) {
    double until = ms > 0 ? cpu_ms () + ms : 0;
    do {
      /* Varied, or the samples could fall in step with the loop and always miss one part of it. */
      if (ms > 0)
        turns = 100000 + (turns * 1021 + 1) % 200003;
      obstacles[i]();
    } while (ms > 0 && cpu_ms () < until);
  }
  return 0;
}
