/* The kernel's tracepoints. Private to the catalog. */
#pragma once

#include "perf/catalog/entry.h"

/* Returns 0, or the errno that kept tracefs from being read. */
int ember_tracepoints_list (GPtrArray *entries);
