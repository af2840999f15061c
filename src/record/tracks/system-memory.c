/* The memory that the kernel could not give a new program without swapping: /proc/meminfo. */
#include <glib/gi18n.h>

#include "record/system.h"
#include "record/tracks/files.h"
#include "record/tracks/source.h"

#define STEP_BYTES (1 << 20)

static gpointer
open_source (const EmberRoots *roots, const char **why_not)
{
  int fd = ember_file_open (roots->proc, "meminfo");

  *why_not = _ ("/proc/meminfo cannot be read.");
  return fd >= 0 ? g_memdup2 (&fd, sizeof fd) : NULL;
}

static void
poll_source (gpointer fd, gint64 time_ns, EmberReadings *readings)
{
  char text[256];

  ember_file_reread (*(int *) fd, text, sizeof text);

  gint64 total = ember_parse_kib (text, "MemTotal:");
  gint64 available = ember_parse_kib (text, "MemAvailable:");
  if (available >= 0 && total >= available)
    ember_readings_add (readings, ember_subject_of_device (EMBER_TRACK_SYSTEM_MEMORY, NULL),
                        time_ns, ember_round_to ((double) (total - available), STEP_BYTES));
}

static void
close_source (gpointer fd)
{
  ember_close (fd);
  g_free (fd);
}

const EmberTrackSource ember_system_memory_source = {
  "system_memory", N_ ("System memory"), 200, FALSE, open_source, poll_source, close_source,
};
