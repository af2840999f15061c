/* Events by name, in perf's spellings. docs/counters.md has the syntax. Any thread may call these.
 */
#pragma once

#include <gio/gio.h>

#include "events/spec.h"

#define EMBER_PMU_FOLDER "/sys/bus/event_source/devices"

typedef struct {
  char *name; /* of its metric or counter: as typed, less period terms */
  EmberEventSpec spec;
  gboolean counts_time; /* in nanoseconds: cpu-clock and task-clock */
  gboolean is_hardware; /* it takes one of a PMU's counters, and so may be multiplexed */
  /* It happens only in the kernel, so that without the kernel it would open, and count 0. */
  gboolean needs_kernel;
  gboolean has_levels; /* :u, :k or :h was given */
  guint group;         /* 0, or a number that it shares with those in the same braces and PMU */

  /* The only CPUs to open it on, as ints in order, or NULL for all: those of a core type, or one
   * for each package. */
  GArray *cpus;
  gboolean is_cpu_wide; /* it belongs to a package or device, and cannot follow a task */

  /* A count times @scale is in @unit. Without a unit, 1 and NULL. */
  double scale;
  char *unit;
} EmberEvent;

void ember_event_free (EmberEvent *event);
gboolean ember_event_runs_on (const EmberEvent *event, int cpu);

/* Of EmberEvent, without duplicates, for a list of events and presets with commas between. A hybrid
 * machine gives an event for each core type, as in "cpu_atom/cycles/". Whether the machine can
 * count one shows only when it is opened; so does a tracepoint's existence, to those who cannot
 * read tracefs. Fails with G_IO_ERROR_INVALID_ARGUMENT and whole sentences. */
GPtrArray *ember_events_parse (const char *text, GError **error);

/* Likewise, for the PMUs that are in @pmu_folder. */
GPtrArray *ember_events_parse_in (const char *pmu_folder, const char *text, GError **error);

/* Whole sentences that name @event, and say why opening it gave the errno @code and what to do. */
char *ember_event_explain (const EmberEvent *event, int code);

/* Its second half, which does not name the event. */
char *ember_event_find_cause (const EmberEvent *event, int code);

/* The same in a few words, for a table: "not supported", "busy", "forbidden" and so on. */
const char *ember_event_name_failure (int code);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberEvent, ember_event_free)
