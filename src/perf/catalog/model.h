/* The CPU model's own events, by libpfm4. Private to the catalog. */
#pragma once

#include <gio/gio.h>

#include "events/spec.h"
#include "perf/catalog/entry.h"

/* Of EmberEventSpec, one for each core type that has @name; empty if none has such an event. Fails
 * if the event exists, but its unit masks or modifiers are wrong. */
GArray *ember_model_encode (const char *name, GError **error);

void ember_model_list (GPtrArray *entries);
