/* A source of tracks: something in /sys or /proc that is read again and again. To add one, write a
 * file with an EmberTrackSource, and list it here and in source.c. */
#pragma once

#include "record/tracks/readings.h"

/* Where the two file systems are. Tests give folders of their own. */
typedef struct {
  const char *sys;
  const char *proc;
} EmberRoots;

#define EMBER_MACHINE_ROOTS ((EmberRoots){ "/sys", "/proc" })

/* One thread at a time uses what open() returns. */
typedef struct {
  const char *name;  /* for scripts */
  const char *title; /* untranslated */
  guint period_ms;
  gboolean may_block; /* it asks hardware or firmware, which can take long to answer */

  /* NULL if the machine has nothing of the kind; @why_not then gets static, translated sentences.
   */
  gpointer (*open) (const EmberRoots *roots, const char **why_not);
  /* Values may repeat, and are rounded to what is worth storing. */
  void (*poll) (gpointer state, gint64 time_ns, EmberReadings *readings);
  void (*close) (gpointer state);
} EmberTrackSource;

extern const EmberTrackSource ember_cpu_use_source;
extern const EmberTrackSource ember_cpu_frequency_source;
extern const EmberTrackSource ember_cpu_online_source;
extern const EmberTrackSource ember_core_type_source;
extern const EmberTrackSource ember_device_frequency_source;
extern const EmberTrackSource ember_system_memory_source;
extern const EmberTrackSource ember_disk_source;
extern const EmberTrackSource ember_network_source;
extern const EmberTrackSource ember_power_source;
extern const EmberTrackSource ember_temperature_source;
extern const EmberTrackSource ember_recorder_source;

/* All of those, and NULL. */
extern const EmberTrackSource *const ember_track_sources[];
