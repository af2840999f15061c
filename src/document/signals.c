#include "document/signals.h"

#include <signal.h>

static int stops[] = { SIGINT, SIGTERM, SIGHUP, 0 };

/* Unlike SIG_IGN, this does not outlast an exec. */
static void
do_nothing (int number)
{
}

static gboolean
is_ignored (int number)
{
  struct sigaction action;

  return sigaction (number, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

void
ember_signals_init (void)
{
  if (!is_ignored (SIGXFSZ))
    sigaction (SIGXFSZ, &(struct sigaction){ .sa_handler = do_nothing, .sa_flags = SA_RESTART },
               NULL);
  if (is_ignored (SIGHUP))
    stops[G_N_ELEMENTS (stops) - 2] = 0;
}

const int *
ember_signals_get_stops (void)
{
  return stops;
}
