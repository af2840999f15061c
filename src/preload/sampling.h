/* Picks allocations at random, by their size, and remembers which, so that most releases need no
 * record either. Takes no lock. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Once, before the rest. FALSE without memory. */
bool ember_sampling_prepare (uint64_t interval_bytes);

/* With a chance of size ÷ interval. An empty block has that of one byte. */
bool ember_sampling_pick (size_t size);

void ember_sampling_remember (uintptr_t block);

/* Whether @block may have been remembered. */
bool ember_sampling_forget (uintptr_t block);
