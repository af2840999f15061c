/* Each CPU's clock, as cpufreq last saw or set it. */
#include <glib/gi18n.h>

#include "record/tracks/files.h"
#include "record/tracks/gauges.h"
#include "record/tracks/source.h"

static gpointer
open_source (const EmberRoots *roots, const char **why_not)
{
  g_autofree char *present = ember_file_dup_text (roots->sys, "devices/system/cpu/present");
  g_autoptr (GArray) cpus = ember_parse_cpus (present);
  EmberGauges *gauges = ember_gauges_new ();

  /* Not cpuinfo_cur_freq, which only root may read, and which interrupts the CPU to ask it. */
  for (guint i = 0; i < cpus->len; i++) {
    guint cpu = g_array_index (cpus, guint, i);
    g_autofree char *folder = g_strdup_printf ("%s/devices/system/cpu/cpu%u", roots->sys, cpu);

    ember_gauges_add (gauges, folder, "cpufreq/scaling_cur_freq",
                      (EmberGauge){ ember_subject_of_cpu (EMBER_TRACK_CPU_FREQUENCY, cpu),
                                    .scale = 1e3, .step = 1e7 });
  }
  *why_not = _ ("No cpufreq driver is loaded, as is usual for a virtual machine.");
  return ember_gauges_finish (gauges);
}

const EmberTrackSource ember_cpu_frequency_source = {
  "cpu_frequency",   N_ ("Frequency of each CPU"), 200, TRUE, open_source,
  ember_gauges_poll, ember_gauges_close,
};
