#include "ui/timeline/lane-text.h"

#include <glib/gi18n.h>

#include "analysis/layout/short-name.h"
#include "ui/drawing/describe.h"

static const EmberGroup *
get_group (const EmberLane *lane, const EmberActivity *activity)
{
  return &activity->groups->groups[lane->id];
}

char *
ember_lane_get_name (const EmberLane *lane, const EmberActivity *activity)
{
  const EmberProfile *profile = activity->profile;
  const char *name;

  switch (lane->kind) {
  case EMBER_LANE_ALL_CPUS:
    return g_strdup_printf (ngettext ("%u CPU", "%u CPUs", profile->n_cpus), profile->n_cpus);
  case EMBER_LANE_CPU:
    return g_strdup_printf (_ ("CPU %u"), profile->cpus[lane->id]);
  case EMBER_LANE_MORE_THREADS:
    return g_strdup_printf (ngettext ("%u more thread", "%u more threads", lane->n_more),
                            lane->n_more);
  case EMBER_LANE_MORE_GROUPS:
    return g_strdup_printf (ngettext ("%u idle process", "%u idle processes", lane->n_more),
                            lane->n_more);
  case EMBER_LANE_GROUP:
    name = profile->processes[get_group (lane, activity)->process].name;
    break;
  default:
    name = profile->threads[lane->id].name;
  }
  return g_strdup (*name != '\0' ? name : _ ("Unnamed"));
}

EmberFigure
ember_lane_get_detail (const EmberLane *lane, const EmberActivity *activity)
{
  const EmberProfile *profile = activity->profile;
  EmberFigure detail = { "" };
  gint32 id = 0;

  if (lane->kind == EMBER_LANE_THREAD)
    id = profile->threads[lane->id].tid;
  else if (lane->kind == EMBER_LANE_GROUP && get_group (lane, activity)->n_processes > 1)
    g_snprintf (detail.text, sizeof detail.text, "×%u", get_group (lane, activity)->n_processes);
  else if (lane->kind == EMBER_LANE_GROUP)
    id = profile->processes[get_group (lane, activity)->process].pid;
  if (id > 0)
    g_snprintf (detail.text, sizeof detail.text, "%d", id);
  return detail;
}

EmberFigure
ember_lane_get_figure (const EmberLane *lane, const EmberActivity *activity, gint64 from_ns,
                       gint64 to_ns)
{
  EmberBin bin;

  if (!ember_lane_has_activity (lane))
    return (EmberFigure){ "" };
  ember_activity_measure (activity, lane->kind, lane->id, from_ns, to_ns, &bin, 1);

  gint64 busy_ns = ember_bin_get_busy (&bin, lane->kind);
  guint64 n_cpus = lane->kind == EMBER_LANE_ALL_CPUS ? activity->profile->n_cpus : 1;
  if (ember_lane_is_of_cpus (lane))
    return ember_format_share ((guint64) busy_ns, (guint64) (to_ns - from_ns) * n_cpus);
  return busy_ns > 0 ? ember_format_duration (busy_ns) : (EmberFigure){ "–" };
}

G_GNUC_PRINTF (2, 3)
static void
add_line (GString *text, const char *format, ...)
{
  va_list args;

  if (text->len > 0)
    g_string_append_c (text, '\n');
  va_start (args, format);
  g_string_append_vprintf (text, format, args);
  va_end (args);
}

/* A pixel's time reads better as a share of it. */
static EmberFigure
format_part (gint64 part_ns, gint64 whole_ns, gboolean as_share)
{
  return as_share ? ember_format_share ((guint64) part_ns, (guint64) whole_ns)
                  : ember_format_duration (part_ns);
}

static void
describe_states (GString *text, const EmberBin *bin, gint64 span_ns, gboolean at_pointer)
{
  gint64 busy_ns = ember_bin_get_busy (bin, EMBER_LANE_THREAD);
  gint64 runnable_ns = bin->time_ns[EMBER_STATE_RUNNABLE];
  gint64 waiting_ns = bin->time_ns[EMBER_STATE_WAITING];

  if (busy_ns > 0)
    add_line (text, _ ("Running: %s"), format_part (busy_ns, span_ns, at_pointer).text);
  if (runnable_ns > 0)
    add_line (text, _ ("Runnable, with no CPU free (yellow): %s"),
              format_part (runnable_ns, span_ns, at_pointer).text);
  if (waiting_ns > 0)
    add_line (text, _ ("Waiting (grey): %s"), format_part (waiting_ns, span_ns, at_pointer).text);
  if (text->len == 0)
    add_line (text, "%s", _ ("Not running"));
}

static void
describe_activity (GString *text, const EmberLane *lane, const EmberActivity *activity,
                   gint64 from_ns, gint64 to_ns, gboolean at_pointer)
{
  const EmberProfile *profile = activity->profile;
  EmberBin bin;

  ember_activity_measure (activity, lane->kind, lane->id, from_ns, to_ns, &bin, 1);
  if (ember_lane_get_thread (lane, activity) != EMBER_NONE) {
    describe_states (text, &bin, to_ns - from_ns, at_pointer);
    return;
  }
  if (lane->kind == EMBER_LANE_GROUP) {
    add_line (text, _ ("Running on %.2f CPUs on average"),
              (double) ember_bin_get_busy (&bin, lane->kind) / (double) (to_ns - from_ns));
    return;
  }

  const char *target = ember_profile_get_property (profile, EMBER_PROPERTY_TARGET);
  add_line (text,
            g_strcmp0 (target, "system") == 0 ? _ ("Busy: %s")
                                              : _ ("Busy with the recorded processes: %s"),
            ember_lane_get_figure (lane, activity, from_ns, to_ns).text);
  if (at_pointer && bin.owner != EMBER_NONE) {
    const EmberThread *thread = &profile->threads[bin.owner];
    const EmberProcess *process = &profile->processes[thread->process];

    add_line (text, _ ("Process %s (%d), thread %s (%d)"), process->name, process->pid,
              thread->name, thread->tid);
  }
}

void
ember_lane_describe_occurrences (GString *text, const EmberLane *lane,
                                 const EmberOccurrences *occurrences, gint64 from_ns, gint64 to_ns)
{
  const EmberNames *names = occurrences->tree->profile->names;
  g_autofree char *name =
      ember_name_shorten (names->functions[occurrences->function].name, EMBER_NAME_ENDS);
  guint32 n;

  ember_occurrences_count (occurrences, lane->kind, lane->id, from_ns, to_ns, &n, 1);
  if (n > 0)
    add_line (text, ngettext ("%s is in %s sample", "%s is in %s samples", n), name,
              ember_format_count (n).text);
}

static const char *
get_command_line (const EmberLane *lane, const EmberActivity *activity)
{
  const EmberProfile *profile = activity->profile;

  if (lane->kind == EMBER_LANE_THREAD)
    return profile->processes[profile->threads[lane->id].process].command_line;
  if (lane->kind == EMBER_LANE_GROUP && get_group (lane, activity)->n_processes == 1)
    return profile->processes[get_group (lane, activity)->process].command_line;
  return NULL;
}

void
ember_lane_fill_tooltip (const EmberLane *lane, const EmberActivity *activity,
                         const EmberOccurrences *occurrences, gint64 from_ns, gint64 to_ns,
                         gboolean at_pointer, GtkTooltip *tooltip)
{
  g_autofree char *name = ember_lane_get_name (lane, activity);
  g_autofree char *heading =
      g_strchomp (g_strjoin (" ", name, ember_lane_get_detail (lane, activity).text, NULL));
  g_autofree char *moment =
      g_strdup_printf (_ ("At %s"), ember_format_time (from_ns, to_ns - from_ns).text);
  g_autoptr (GString) body = g_string_new (NULL);

  if (!ember_lane_has_activity (lane)) {
    ember_tooltip_fill (tooltip, heading,
                        lane->unfolded ? _ ("Click to hide them") : _ ("Click to show them"), "");
    return;
  }

  describe_activity (body, lane, activity, from_ns, to_ns, at_pointer);
  if (occurrences != NULL)
    ember_lane_describe_occurrences (body, lane, occurrences, from_ns, to_ns);

  guint64 n_lost = ember_gaps_mark (activity->profile, ember_lane_get_cpu (lane, activity), from_ns,
                                    to_ns, NULL, 1);
  if (n_lost > 0)
    add_line (body,
              ngettext ("%s record was lost here, so activity is missing",
                        "%s records were lost here, so activity is missing", n_lost),
              ember_format_count (n_lost).text);
  if (activity->estimated)
    add_line (body, "%s", _ ("Estimated from samples: no context switches were recorded"));
  if (!at_pointer && get_command_line (lane, activity) != NULL) {
    g_autofree char *command = g_utf8_make_valid (get_command_line (lane, activity), -1);
    gboolean cut = g_utf8_strlen (command, -1) > 240;

    if (cut)
      *g_utf8_offset_to_pointer (command, 240) = '\0';
    add_line (body, "%s%s", command, cut ? "…" : "");
  }
  ember_tooltip_fill (tooltip, heading,
                      at_pointer ? moment : _ ("Click to filter; Ctrl+click to add"), body->str);
}
