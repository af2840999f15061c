/* The calling thread's capabilities. */
#pragma once

#include <linux/capability.h>
#include <stdint.h>

#define EMBER_CAP(name) (UINT64_C (1) << CAP_##name)

typedef struct {
  uint64_t permitted;
  uint64_t effective;
} EmberCapabilities;

EmberCapabilities ember_capabilities_get (void);

/* Leaves none inheritable. Returns 0 or an errno. */
int ember_capabilities_set (uint64_t permitted, uint64_t effective);
