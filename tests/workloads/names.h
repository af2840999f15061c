#pragma once

void call_other_twin (int n);

/* Inlined in both files, and out of line in one. */
static inline __attribute__ ((always_inline)) void
everywhere (int n)
{
  for (int i = 0; i < n; i++)
    __asm__ volatile("nop");
}
