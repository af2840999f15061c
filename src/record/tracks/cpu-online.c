/* CPUs that go offline or come online. One that stays as it was has no track. */
#include <glib/gi18n.h>

#include "record/system.h"
#include "record/tracks/files.h"
#include "record/tracks/source.h"

enum {
  WAS_ONLINE = 1,
  IS_ONLINE = 2,
  HAS_TRACK = 4,
};

typedef struct {
  int fd;
  char *list;    /* as last read, or NULL */
  GArray *flags; /* a guint8 by CPU */
} State;

static gpointer
open_source (const EmberRoots *roots, const char **why_not)
{
  State state = { .fd = ember_file_open (roots->sys, "devices/system/cpu/online") };

  *why_not = _ ("/sys/devices/system/cpu/online cannot be read.");
  if (state.fd < 0)
    return NULL;
  state.flags = g_array_new (FALSE, TRUE, sizeof (guint8));
  return g_memdup2 (&state, sizeof state);
}

static void
poll_source (gpointer data, gint64 time_ns, EmberReadings *readings)
{
  State *state = data;
  char list[4096];

  if (!ember_file_reread (state->fd, list, sizeof list) || g_strcmp0 (list, state->list) == 0)
    return;

  g_autoptr (GArray) online = ember_parse_cpus (list);
  for (guint i = 0; i < online->len; i++) {
    guint cpu = g_array_index (online, guint, i);
    g_array_set_size (state->flags, MAX (state->flags->len, cpu + 1));
    g_array_index (state->flags, guint8, cpu) |= IS_ONLINE;
  }

  for (guint cpu = 0; cpu < state->flags->len; cpu++) {
    guint8 *flags = &g_array_index (state->flags, guint8, cpu);
    gboolean was_online = (*flags & WAS_ONLINE) != 0;
    gboolean is_online = (*flags & IS_ONLINE) != 0;

    if (state->list != NULL && was_online != is_online) {
      EmberSubject subject = ember_subject_of_cpu (EMBER_TRACK_CPU_ONLINE, cpu);
      if ((*flags & HAS_TRACK) == 0)
        ember_readings_add (readings, subject, 0, was_online);
      ember_readings_add (readings, subject, time_ns, is_online);
      *flags |= HAS_TRACK;
    }
    *flags = (*flags & HAS_TRACK) | (is_online ? WAS_ONLINE : 0);
  }
  g_free (state->list);
  state->list = g_strdup (list);
}

static void
close_source (gpointer data)
{
  State *state = data;

  ember_close (&state->fd);
  g_array_unref (state->flags);
  g_free (state->list);
  g_free (state);
}

const EmberTrackSource ember_cpu_online_source = {
  "cpu_online", N_ ("CPUs going on- and offline"), 200, FALSE, open_source, poll_source,
  close_source,
};
