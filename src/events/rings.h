/* A ring for each online CPU, as large as may be locked. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "events/wire.h"

typedef struct {
  int cpu;
  int fd;
  void *mapping;
} EmberOwnedRing;

/* All zeros is no rings. */
typedef struct {
  EmberOwnedRing *at;
  uint32_t n;
  uint32_t bytes; /* of data in each */
} EmberRings;

/* Returns 0, or an errno with the step that failed. */
int ember_rings_open (EmberRings *rings, uint32_t frequency_hz, bool copy_stacks, EmberStep *step);

/* More, for the CPUs of @main, to hold samples at switches or wakings. */
int ember_rings_open_beside (EmberRings *rings, const EmberRings *main, bool copy_stacks,
                             EmberStep *step);

/* Call this after every other mapping of the rings has gone: the kernel refunds the locked memory
 * to whoever unmaps last, and a refund without a charge breaks that process's next ring. */
void ember_rings_close (EmberRings *rings);

/* How much stack each sample may copy into a ring of @ring_bytes. */
uint32_t ember_rings_afford_stack (uint32_t ring_bytes, uint32_t frequency_hz);
