/* The clocks of GPUs, memory controllers and buses: devfreq. */
#include <glib/gi18n.h>

#include "record/tracks/files.h"
#include "record/tracks/gauges.h"
#include "record/tracks/source.h"

static gpointer
open_source (const EmberRoots *roots, const char **why_not)
{
  g_autoptr (GPtrArray) devices = ember_file_list (roots->sys, "class/devfreq", "*");
  EmberGauges *gauges = ember_gauges_new ();

  for (guint i = 0; i < devices->len; i++) {
    const char *folder = devices->pdata[i];
    g_autofree char *name = ember_file_dup_text (folder, "name");
    EmberSubject subject = ember_subject_of_device (
        EMBER_TRACK_DEVICE_FREQUENCY, name != NULL ? name : ember_file_get_name (folder));

    ember_gauges_add (gauges, folder, "cur_freq",
                      (EmberGauge){ subject, .scale = 1, .step = 1e5, .may_wake = TRUE });
  }
  *why_not = _ ("No device has a devfreq driver. Mostly those of a system on a chip do.");
  return ember_gauges_finish (gauges);
}

const EmberTrackSource ember_device_frequency_source = {
  "device_frequency", N_ ("GPU and memory clocks"), 200, TRUE, open_source,
  ember_gauges_poll,  ember_gauges_close,
};
