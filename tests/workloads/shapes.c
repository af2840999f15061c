/* shapes MS SHAPE...: spends MS of CPU time in spin() at the end of each kind of stack. */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

#include "burn.h"

static double ms;
static char other_stack[1 << 16];

FRAME static void
spin (void)
{
  BURN (ms);
}

FRAME static void
recurse (int depth)
{
  if (depth > 1)
    recurse (depth - 1);
  else
    spin ();
  __asm__ volatile("");
}

FRAME static void
hundreds_deep (void)
{
  recurse (700);
}

FRAME static void
thousands_deep (void)
{
  recurse (10000);
}

FRAME static void
used_array (void)
{
  char array[1 << 16];

  memset (array, 1, sizeof array);
  __asm__ volatile("" : : "r"(array) : "memory");
  spin ();
}

FRAME static void
unused_array (void)
{
  char array[1 << 18];

  __asm__ volatile("" : : "r"(array) : "memory");
  spin ();
}

FRAME static void *
in_thread (void *unused)
{
  spin ();
  return NULL;
}

FRAME static void
thread (void)
{
  pthread_t id;

  pthread_create (&id, NULL, in_thread, NULL);
  pthread_join (id, NULL);
}

FRAME static void
in_coroutine (void)
{
  spin ();
}

FRAME static void
coroutine (void)
{
  static ucontext_t outer, inner;

  getcontext (&inner);
  inner.uc_stack = (stack_t){ .ss_sp = other_stack, .ss_size = sizeof other_stack };
  inner.uc_link = &outer;
  makecontext (&inner, in_coroutine, 0);
  swapcontext (&outer, &inner);
}

FRAME static void
handler (int signal, siginfo_t *info, void *context)
{
  spin ();
}

FRAME static void
signal_stack (void)
{
  struct sigaction action = { .sa_sigaction = handler, .sa_flags = SA_SIGINFO | SA_ONSTACK };

  sigaltstack (&(stack_t){ .ss_sp = other_stack, .ss_size = sizeof other_stack }, NULL);
  sigaction (SIGUSR1, &action, NULL);
  raise (SIGUSR1);
}

#ifdef __x86_64__
FRAME static void
run_generated (const char *code, size_t size)
{
  void *memory =
      mmap (NULL, size, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

  memcpy (memory, code, size);
  ((void (*) (void (*) (void))) memory) (spin);
}

FRAME static void
jit (void)
{
  /* push %rbp; mov %rsp, %rbp; call *%rdi; pop %rbp; ret */
  run_generated ("\x55\x48\x89\xe5\xff\xd7\x5d\xc3", 8);
}

FRAME static void
frameless_jit (void)
{
  /* push %rax; call *%rdi; pop %rax; ret */
  run_generated ("\x50\xff\xd7\x58\xc3", 5);
}
#endif

#define SHAPE(name) \
  {                 \
#name, name     \
  }

int
main (int argc, char **argv)
{
  static const struct {
    const char *name;
    void (*run) (void);
  } shapes[] = {
    SHAPE (hundreds_deep), SHAPE (thousands_deep), SHAPE (used_array),   SHAPE (unused_array),
    SHAPE (thread),        SHAPE (coroutine),      SHAPE (signal_stack),
#ifdef __x86_64__
    SHAPE (jit),           SHAPE (frameless_jit),
#endif
  };

  ms = argc > 1 ? strtod (argv[1], NULL) : 0;
  for (int i = 2; i < argc; i++)
    for (size_t s = 0; s < sizeof shapes / sizeof *shapes; s++)
      if (strcmp (argv[i], shapes[s].name) == 0)
        shapes[s].run ();
  return 0;
}
