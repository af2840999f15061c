/* Nearly all of its time goes to one line, in a function that is inlined. Tests find lines by the
 * words in their comments. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static volatile unsigned long table_size = 1000003;

static inline __attribute__ ((always_inline)) unsigned long
hash_round (unsigned long hash, unsigned long size)
{
  return ((((hash + 7) % size * 31) % size * 33) % size * 37) % size; /* HOT */
}

static __attribute__ ((noinline, cold)) void
complain (unsigned long hash)
{
  fprintf (stderr, "impossible: %lu\n", hash);
}

__attribute__ ((noinline)) unsigned long
intern_term (unsigned long hash)
{
  unsigned long size = table_size;

  for (int i = 0; i < 20000; i++)
    hash = hash_round (hash, size); /* INLINED CALL */
  if (hash >= table_size) {
    complain (hash); /* COLD */
    abort ();
  }
  return hash;
}

__attribute__ ((noinline)) unsigned long
descend (int depth, unsigned long hash)
{
  if (depth == 0)
    return intern_term (hash) % table_size;      /* CALL */
  return descend (depth - 1, hash) % table_size; /* RECURSION */
}

int
main (int argc, char **argv)
{
  clock_t end = (argc > 1 ? strtol (argv[1], NULL, 10) : 300) * (CLOCKS_PER_SEC / 1000);
  unsigned long hash = 1;

  while (clock () < end)
    hash = descend (argc + 3, hash);
  return hash == table_size;
}
