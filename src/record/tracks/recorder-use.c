/* The CPU time and memory of the process that records. */
#include <glib/gi18n.h>

#include "record/system.h"
#include "record/tracks/files.h"
#include "record/tracks/source.h"

#define MIN_INTERVAL_NS (20 * EMBER_NS_PER_MS)
#define STEP_BYTES (64 << 10)
#define FIELD_RESIDENT 1

typedef struct {
  int fd;
  gint64 cpu_ns; /* -1 before the first poll */
  gint64 time_ns;
} State;

static gpointer
open_source (const EmberRoots *roots, const char **why_not)
{
  State state = { ember_file_open (roots->proc, "self/statm"), -1, 0 };

  *why_not = _ ("/proc/self cannot be read.");
  return state.fd >= 0 ? g_memdup2 (&state, sizeof state) : NULL;
}

static void
poll_source (gpointer data, gint64 time_ns, EmberReadings *readings)
{
  State *state = data;
  gint64 cpu_ns = ember_read_clock_ns (CLOCK_PROCESS_CPUTIME_ID);
  char text[128];
  gint64 pages;

  if (ember_file_reread (state->fd, text, sizeof text) &&
      ember_parse_field (text, FIELD_RESIDENT, &pages))
    ember_readings_add (readings, ember_subject_of_device (EMBER_TRACK_RECORDER_MEMORY, NULL),
                        time_ns, ember_round_to ((double) pages * getpagesize (), STEP_BYTES));

  if (state->cpu_ns >= 0) {
    if (time_ns - state->time_ns < MIN_INTERVAL_NS)
      return;
    double share = (double) (cpu_ns - state->cpu_ns) / (double) (time_ns - state->time_ns);
    ember_readings_add (readings, ember_subject_of_device (EMBER_TRACK_RECORDER_CPU, NULL),
                        state->time_ns, ember_round_to (100 * share, 0.25));
  }
  state->cpu_ns = cpu_ns;
  state->time_ns = time_ns;
}

static void
close_source (gpointer state)
{
  ember_close (&((State *) state)->fd);
  g_free (state);
}

const EmberTrackSource ember_recorder_source = {
  "recorder",   N_ ("The recorder’s own CPU and memory"), 600, FALSE, open_source, poll_source,
  close_source,
};
