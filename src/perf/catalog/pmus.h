/* The PMUs that sysfs describes. Private to the catalog. */
#pragma once

#include "perf/catalog/entry.h"
#include "perf/catalog/events.h"

typedef struct {
  char *name;
  char *path;
  guint32 type;
  gboolean is_core;     /* the CPU's own, or one core type's */
  gboolean is_cpu_wide; /* a package's or a device's */
  GArray *cpus;         /* of int, or NULL for all */
} EmberPmu;

/* Of EmberPmu, by name; without those of software events and tracepoints. */
GPtrArray *ember_pmus_read (const char *folder);
guint ember_pmus_count_cores (const GPtrArray *pmus);
const EmberPmu *ember_pmus_find_type (const GPtrArray *pmus, guint32 type);

/* "uncore_imc_0" also answers to "uncore_imc", "imc_0" and "imc". */
gboolean ember_pmu_is_called (const EmberPmu *pmu, const char *name);
gboolean ember_pmu_has_event (const EmberPmu *pmu, const char *name);

/* Encodes in @event a list of terms: names of events, "field=value", "field" and "rNNN". */
gboolean ember_pmu_encode (const EmberPmu *pmu, char **terms, EmberEvent *event, GError **error);

/* Whether @text is "rNNN". */
gboolean ember_parse_raw_code (const char *text, guint64 *code);

/* Decimal, or hexadecimal after "0x". */
gboolean ember_parse_term_value (const char *text, guint64 *value);

void ember_pmus_list (const GPtrArray *pmus, GPtrArray *entries);
