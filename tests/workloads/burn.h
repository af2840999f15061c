/* Work that is measured in the thread's own CPU time, so that a busy machine changes no share. */
#pragma once

#include <time.h>

/* A function that stays a frame of its own, under its own name. */
#ifdef __clang__
#define FRAME __attribute__ ((noinline, disable_tail_calls))
#else
#define FRAME __attribute__ ((noipa, optimize ("no-optimize-sibling-calls")))
#endif

static inline __attribute__ ((always_inline)) double
cpu_ms (void)
{
  struct timespec now;

  clock_gettime (CLOCK_THREAD_CPUTIME_ID, &now);
  return (double) now.tv_sec * 1e3 + (double) now.tv_nsec / 1e6;
}

/* A macro, so that the time is the caller's own even where inlined functions are told apart. */
#define BURN(ms)                                            \
  for (double until = cpu_ms () + (ms); cpu_ms () < until;) \
    for (unsigned turn = 0; turn < 200000; turn++)          \
  __asm__ volatile("" : "+r"(turn))
