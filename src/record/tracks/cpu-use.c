/* How busy each CPU is, with anyone's work: /proc/stat. */
#include <glib/gi18n.h>
#include <math.h>

#include "record/system.h"
#include "record/tracks/files.h"
#include "record/tracks/source.h"

/* The file counts in hundredths of a second, so fewer than these say little. */
#define MIN_TICKS 5
#define FIRST_SIZE 4096

enum {
  FIELD_USER = 1,
  FIELD_IDLE = 4,
  FIELD_IO_WAIT = 5,
  FIELD_SOFT_INTERRUPTS = 7, /* then what a hypervisor took, and guests, which user includes */
};

typedef struct {
  gint64 busy;
  gint64 idle;
  gint64 time_ns;
  guint round; /* in which it was last listed; 0 for never */
} Cpu;

typedef struct {
  int fd;
  char *text;
  gsize size;
  GArray *cpus; /* by number */
  guint round;
} State;

static gpointer
open_source (const EmberRoots *roots, const char **why_not)
{
  State state = { .fd = ember_file_open (roots->proc, "stat"), .size = FIRST_SIZE, .round = 1 };

  *why_not = _ ("/proc/stat cannot be read.");
  if (state.fd < 0)
    return NULL;
  state.text = g_malloc (state.size);
  state.cpus = g_array_new (FALSE, TRUE, sizeof (Cpu));
  return g_memdup2 (&state, sizeof state);
}

/* The CPUs come first, and the long line of interrupts after them is not needed. */
static gboolean
read_cpu_lines (State *state)
{
  while (ember_file_reread (state->fd, state->text, state->size)) {
    if (strlen (state->text) < state->size - 1 || strstr (state->text, "\nintr") != NULL)
      return TRUE;
    state->size *= 2;
    state->text = g_realloc (state->text, state->size);
  }
  return FALSE;
}

static void
take_line (State *state, const char *line, gint64 time_ns, EmberReadings *readings)
{
  guint64 number = g_ascii_strtoull (line + strlen ("cpu"), NULL, 10);
  Cpu now = { .time_ns = time_ns, .round = state->round };

  for (guint field = FIELD_USER; field <= FIELD_SOFT_INTERRUPTS; field++) {
    gint64 ticks;
    if (number >= EMBER_NO_CPU || !ember_parse_field (line, field, &ticks))
      return;
    *(field == FIELD_IDLE || field == FIELD_IO_WAIT ? &now.idle : &now.busy) += ticks;
  }
  if (number >= state->cpus->len)
    g_array_set_size (state->cpus, (guint) number + 1);

  Cpu *cpu = &g_array_index (state->cpus, Cpu, number);
  gint64 busy = MAX (now.busy - cpu->busy, 0);
  gint64 ticks = busy + MAX (now.idle - cpu->idle, 0);
  if (cpu->round == state->round - 1) {
    cpu->round = state->round;
    if (ticks < MIN_TICKS)
      return;
    ember_readings_add (readings, ember_subject_of_cpu (EMBER_TRACK_CPU_USE, (guint) number),
                        cpu->time_ns, round (100 * (double) busy / (double) ticks));
  }
  *cpu = now;
}

static void
poll_source (gpointer data, gint64 time_ns, EmberReadings *readings)
{
  State *state = data;

  if (!read_cpu_lines (state))
    return;
  state->round++;
  for (const char *line = state->text; (line = strstr (line, "\ncpu")) != NULL;)
    take_line (state, ++line, time_ns, readings);

  /* One that is offline is not listed. */
  for (guint i = 0; i < state->cpus->len; i++) {
    const Cpu *cpu = &g_array_index (state->cpus, Cpu, i);
    if (cpu->round == state->round - 1)
      ember_readings_add (readings, ember_subject_of_cpu (EMBER_TRACK_CPU_USE, i), cpu->time_ns,
                          NAN);
  }
}

static void
close_source (gpointer data)
{
  State *state = data;

  ember_close (&state->fd);
  g_array_unref (state->cpus);
  g_free (state->text);
  g_free (state);
}

const EmberTrackSource ember_cpu_use_source = {
  "cpu_use", N_ ("Use of each CPU"), 200, FALSE, open_source, poll_source, close_source,
};
