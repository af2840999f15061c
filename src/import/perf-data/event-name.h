#pragma once

#include "import/perf-data/header.h"

/* What perf calls @event, for g_free(). */
char *ember_perf_event_dup_name (const EmberPerfHeader *header, const EmberPerfEvent *event);
