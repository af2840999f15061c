/* secretive MILLISECONDS: works and sleeps with $SECRET all over its stack, in a register, and
 * where a walk of frame pointers finds it in place of a return address. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static __attribute__ ((noinline)) void
keep (const char *secret, long milliseconds)
{
  unsigned long words[512];
  clock_t end = clock () + milliseconds * (CLOCKS_PER_SEC / 1000);

  for (size_t i = 0; i < sizeof words / sizeof *words; i++)
    memcpy (&words[i], secret, sizeof *words);
  puts ("kept");
  fflush (stdout);
  while (clock () < end) {
    unsigned long n = 2000000;
#ifdef __x86_64__
    __asm__ volatile("mov %1, %%rbp; 1: dec %0; jnz 1b"
                     : "+r"(n)
                     : "r"(words), "r"(words[0])
                     : "rbp", "memory");
#else
    while (n-- > 0)
      __asm__ volatile("" : : "r"(words), "r"(words[0]) : "memory");
#endif
    usleep (100);
  }
}

int
main (int argc, char **argv)
{
  const char *secret = getenv ("SECRET");

  if (argc != 2 || secret == NULL || strlen (secret) < sizeof (long))
    return 2;
  keep (secret, strtol (argv[1], NULL, 10));
  return 0;
}
