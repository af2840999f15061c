/* How both front ends take signals. A command that they launch inherits none of it. */
#pragma once

#include <glib.h>

/* Makes a write past the limit on file size (ulimit -f) fail, where it would end the program. */
void ember_signals_init (void);

/* Those that ask for a clean end: SIGINT, SIGTERM, and SIGHUP unless under nohup. Ends in 0. */
const int *ember_signals_get_stops (void);
