/* A library for plugin-host.c. -DWORK=name names the function that spends the time. */
#include "burn.h"

#ifndef WORK
#define WORK work
#endif

FRAME static void
WORK (double ms)
{
  BURN (ms);
}

FRAME void
plugin_run (double ms)
{
  WORK (ms);
}
