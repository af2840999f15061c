/* The events that have the same name on every machine, and the presets. Private to the catalog. */
#pragma once

#include "events/spec.h"
#include "perf/catalog/entry.h"

/* Sets the type and config of a hardware, cache or software event. */
gboolean ember_generic_find (const char *name, EmberEventSpec *spec);

/* The names that a preset stands for, with commas between, or NULL. */
const char *ember_generic_find_preset (const char *name);

void ember_generic_list (GPtrArray *entries);
