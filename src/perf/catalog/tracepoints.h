/* The kernel's tracepoints. Private to the catalog. */
#pragma once

#include "perf/catalog/entry.h"

/* Returns 0, or the errno that kept tracefs from being read. */
int ember_tracepoints_list (GPtrArray *entries);

/* For those who cannot read it: a few that most kernels have. */
void ember_tracepoints_list_common (GPtrArray *entries);
