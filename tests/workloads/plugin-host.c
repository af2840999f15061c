/* plugin-host (LIBRARY MS)...: loads each plugin, prints its address, waits for a line or the end
 * of standard input, runs it and unloads it. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

int
main (int argc, char **argv)
{
  for (int i = 1; i + 1 < argc; i += 2) {
    void *library = dlopen (argv[i], RTLD_NOW);
    if (library == NULL)
      return 1;

    void (*run) (double) = (void (*) (double)) dlsym (library, "plugin_run");
    printf ("%p\n", (void *) run);
    fflush (stdout);
    getchar ();
    run (strtod (argv[i + 1], NULL));
    dlclose (library);
  }
  return 0;
}
