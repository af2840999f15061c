/* A row of wakers for each thread would scatter a long wait that a pool's threads end in turn. */
#pragma once

#include "analysis/waits/wakers.h"

/* Joins those of @rows, from ember_find_wakers(), that differ only in which of four or more threads
 * of one name they have. A joint row has the heaviest of them as its @who, and counts of each only
 * the activities that its own row had. Longest first again. */
void ember_pool_wakers (const EmberProfile *profile, GArray *rows);
