/* Passes on the wakings that a client may know of.
 *
 * Their rings stay with the session, because they hold those of every process. Even an event on one
 * thread is told, by many kernels, who woke that thread, with the waker's stack memory. */
#pragma once

#include "events/rings.h"
#include "events/session.h"

#define EMBER_N_KNOWN_OWNERS 4096

/* A time in which a tid was the client's. */
typedef struct {
  int32_t tid;
  uint64_t from_ns;
  uint64_t until_ns;
} EmberTenure;

/* Zeros, but for the first three. */
typedef struct {
  EmberOwnerCheck check; /* NULL if the client may know of every process */
  bool whole_system;
  uint32_t wakee_offset;
  int64_t clock_lead_ns;
  EmberTenure checked[EMBER_N_KNOWN_OWNERS]; /* through /proc; empty for a stranger */
  EmberTenure heirs[EMBER_N_KNOWN_OWNERS];   /* around a fork or an exit: /proc forgets the dead */
} EmberWakeups;

bool ember_wakeups_are_waiting (const EmberRings *rings);

/* Empties @rings, which hold the records of ember_attr_heirs() on the client's threads, samples of
 * ember_attr_bare_tracepoint() and, with other ids than @bare_ids has for each ring, samples laid
 * out as @whole says. Writes to @out the samples that the client may have. */
void ember_wakeups_take (EmberWakeups *wakeups, const EmberRings *rings, const uint64_t *bare_ids,
                         const struct perf_event_attr *whole, FILE *out);
