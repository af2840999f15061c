/* The names of the metrics of a heap. A row of one stands for any number of allocations. */
#pragma once

#define EMBER_METRIC_ALLOCATED "allocated"
#define EMBER_METRIC_ALLOCATIONS "allocations"
#define EMBER_METRIC_LEAKED "leaked"
#define EMBER_METRIC_PEAK "peak"
