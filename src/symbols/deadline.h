/* Ends a library's computation that a hostile input has made endless. Private to this module. */
#pragma once

#include <glib.h>

/* Calls @work, and returns FALSE if that was abandoned after taking a tenth of a second of CPU
 * time. It is abandoned only in code that is linked into the program, and never within the C
 * library. So
 * @work must hold no lock, and own nothing that matters. Uses SIGVTALRM. Any thread may call it. */
gboolean ember_run_with_deadline (void (*work) (gpointer data), gpointer data);
