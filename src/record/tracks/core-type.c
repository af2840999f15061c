/* Which cores of a hybrid CPU are the fast ones. Intel's have a PMU for each type; elsewhere the
 * scheduler's capacities tell. */
#include <glib/gi18n.h>

#include "record/tracks/files.h"
#include "record/tracks/source.h"

/* Cores of one type are binned a few percent apart. */
#define SAME_TYPE 0.9

static EmberTrackValue *
core_at (GArray *cores, guint i)
{
  return &g_array_index (cores, EmberTrackValue, i);
}

static gboolean
name_by_pmu (GArray *cores, const EmberRoots *roots, const char *pmu, const char *type)
{
  g_autofree char *name = g_strdup_printf ("bus/event_source/devices/%s/cpus", pmu);
  g_autofree char *list = ember_file_dup_text (roots->sys, name);
  g_autoptr (GArray) cpus = ember_parse_cpus (list);

  for (guint i = 0, core = 0; i < cpus->len; i++)
    for (;
         core < cores->len && core_at (cores, core)->subject.cpu <= g_array_index (cpus, guint, i);
         core++)
      if (core_at (cores, core)->subject.cpu == g_array_index (cpus, guint, i))
        core_at (cores, core)->subject.label = g_intern_static_string (type);
  return cpus->len > 0;
}

/* Gives each core its number in the file @name, as a part of the highest. Returns the lowest. */
static double
rate_cores (GArray *cores, const EmberRoots *roots, const char *name)
{
  double highest = 0;
  double lowest = 1;

  for (guint i = 0; i < cores->len; i++) {
    g_autofree char *folder = g_strdup_printf ("%s/devices/system/cpu/cpu%u", roots->sys,
                                               core_at (cores, i)->subject.cpu);
    core_at (cores, i)->value = (double) ember_file_read_number (folder, name, 0);
    highest = MAX (highest, core_at (cores, i)->value);
  }
  for (guint i = 0; i < cores->len; i++) {
    double *value = &core_at (cores, i)->value;
    *value = *value > 0 ? ember_round_to (*value / highest, 0.01) : 1;
    lowest = MIN (lowest, *value);
  }
  return lowest;
}

static gpointer
open_source (const EmberRoots *roots, const char **why_not)
{
  g_autofree char *online = ember_file_dup_text (roots->sys, "devices/system/cpu/online");
  g_autoptr (GArray) cpus = ember_parse_cpus (online);
  g_autoptr (GArray) cores = g_array_new (FALSE, TRUE, sizeof (EmberTrackValue));

  g_array_set_size (cores, cpus->len);
  for (guint i = 0; i < cpus->len; i++)
    core_at (cores, i)->subject =
        ember_subject_of_cpu (EMBER_TRACK_CORE_TYPE, g_array_index (cpus, guint, i));

  double lowest = rate_cores (cores, roots, "cpu_capacity");
  if (name_by_pmu (cores, roots, "cpu_atom", "efficiency")) {
    name_by_pmu (cores, roots, "cpu_core", "performance");
    name_by_pmu (cores, roots, "cpu_lowpower", "low-power");
    if (lowest == 1)
      rate_cores (cores, roots, "cpufreq/cpuinfo_max_freq");
    return g_steal_pointer (&cores);
  }

  *why_not = _ ("All cores are of one type.");
  if (lowest >= SAME_TYPE)
    return NULL;
  for (guint i = 0; i < cores->len; i++) {
    double capacity = core_at (cores, i)->value;
    core_at (cores, i)->subject.label =
        g_intern_static_string (capacity >= SAME_TYPE            ? "performance"
                                : capacity * SAME_TYPE <= lowest ? "efficiency"
                                                                 : "middle");
  }
  return g_steal_pointer (&cores);
}

static void
poll_source (gpointer data, gint64 time_ns, EmberReadings *readings)
{
  GArray *cores = data;

  for (guint i = 0; i < cores->len; i++)
    ember_readings_add (readings, core_at (cores, i)->subject, 0, core_at (cores, i)->value);
  g_array_set_size (cores, 0);
}

const EmberTrackSource ember_core_type_source = {
  "core_type", N_ ("Types of core"),           60000, FALSE, open_source,
  poll_source, (GDestroyNotify) g_array_unref,
};
