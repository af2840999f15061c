/* The names of the metrics of a heap. A row of one stands for any number of allocations. */
#pragma once

#include <glib.h>

#define EMBER_METRIC_ALLOCATED "allocated"
#define EMBER_METRIC_ALLOCATIONS "allocations"
#define EMBER_METRIC_LEAKED "leaked"
#define EMBER_METRIC_PEAK "peak"

/* The longest time that one row covers. */
#define EMBER_HEAP_STEP_NS ((gint64) 10 * 1000 * 1000)
