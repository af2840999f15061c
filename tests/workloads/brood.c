/* brood N PROGRAM ARGUMENT...: runs the program N times, one after the other. */
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

int
main (int argc, char **argv)
{
  for (long left = strtol (argv[1], NULL, 10); left > 0; left--) {
    pid_t child;

    if (posix_spawn (&child, argv[2], NULL, NULL, argv + 2, environ) != 0)
      return 1;
    waitpid (child, NULL, 0);
  }
  return 0;
}
