/* spike MS: takes 20,000 pages and gives them back as fast as it can. Then writes a line, and
 * sleeps for MS milliseconds. */
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define N_PAGES 20000

int
main (int argc, char **argv)
{
  size_t bytes = N_PAGES * (size_t) sysconf (_SC_PAGESIZE);
  void *memory =
      mmap (NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

  if (argc != 2 || memory == MAP_FAILED || munmap (memory, bytes) != 0 || write (1, "\n", 1) != 1)
    return 1;
  return usleep (1000 * (useconds_t) strtoul (argv[1], NULL, 10));
}
