/* Power, from the energy counters of powercap's zones (RAPL). */
#include <errno.h>
#include <glib/gi18n.h>

#include "record/tracks/files.h"
#include "record/tracks/gauges.h"
#include "record/tracks/source.h"

/* "package-0/core" for the zone intel-rapl:0:0, whose power is a part of its parent's. */
static char *
dup_label (const char *folder)
{
  g_autofree char *name = ember_file_dup_text (folder, "name");
  g_autofree char *parent = g_strndup (folder, (gsize) (strrchr (folder, ':') - folder));
  g_autofree char *parent_name = ember_file_dup_text (parent, "name");

  if (name == NULL)
    return g_strdup (ember_file_get_name (folder));
  return parent_name != NULL ? g_strconcat (parent_name, "/", name, NULL) : g_steal_pointer (&name);
}

static gpointer
open_source (const EmberRoots *roots, const char **why_not)
{
  g_autoptr (GPtrArray) zones = ember_file_list (roots->sys, "class/powercap", "*:*");
  EmberGauges *gauges = ember_gauges_new ();

  *why_not = _ ("No powercap driver counts energy here, as is usual for a virtual machine.");
  for (guint i = 0; i < zones->len; i++) {
    const char *folder = zones->pdata[i];
    g_autofree char *label = dup_label (folder);
    EmberGauge gauge = { ember_subject_of_device (EMBER_TRACK_POWER, label), .scale = 1e-6,
                         .step = 0.01, .accumulates = TRUE,
                         .range = ember_file_read_number (folder, "max_energy_range_uj", 0) };

    /* intel-rapl-mmio offers a package's counter a second time. */
    if (!ember_gauges_have (gauges, gauge.subject) &&
        !ember_gauges_add (gauges, folder, "energy_uj", gauge) && errno == EACCES)
      *why_not = _ ("Only root may read the energy counters, since they can betray secrets. Record "
                    "with sudo, or have an administrator make energy_uj in /sys/class/powercap "
                    "readable.");
  }
  return ember_gauges_finish (gauges);
}

const EmberTrackSource ember_power_source = {
  "power", N_ ("Power"), 200, TRUE, open_source, ember_gauges_poll, ember_gauges_close,
};
