/* The events that a session has open: those of its slots, on each target and each CPU. */
#pragma once

#include "events/slots.h"

/* What a slot's events write to. Each set has a ring for the same CPUs, or none. */
typedef enum {
  EMBER_RINGS_MAIN,
  EMBER_RINGS_SWITCHES, /* apart, so that a flood of switches loses nothing else */
  EMBER_RINGS_WAKINGS,  /* never given to the client */
  EMBER_N_RING_SETS
} EmberRingSet;

/* The events on one thread, or with a tid of -1 on the whole system. */
typedef struct EmberTarget {
  struct EmberTarget *next;
  pid_t tid;
  uint32_t n_rings;
  uint32_t n_slots;
  int fds[]; /* by ring, then slot; negative where there is none */
} EmberTarget;

/* Each of these returns 0 or an errno. */

/* Opens, disabled, the events that follow threads; or with @only_any_wakings the one that does not.
 */
int ember_target_open (EmberTarget **target, const EmberSlots *slots, const EmberRings *rings,
                       pid_t tid, bool on_exec, bool only_any_wakings);
/* Gives them their rings. @sets has EMBER_N_RING_SETS. */
int ember_target_connect (const EmberTarget *target, const EmberSlots *slots,
                          const EmberRings *sets);
void ember_target_free (EmberTarget *target);

/* These go through a list. A member of a group follows its leader. */
int ember_targets_switch (const EmberTarget *targets, const EmberSlots *slots, uint32_t slot,
                          bool on);
/* Adds what the events of @slot on @ring say to @sum; and to @enabled_ns how long they could have
 * run. */
int ember_targets_read (const EmberTarget *targets, const EmberSlots *slots, uint32_t slot,
                        uint32_t ring, EmberReading *sum, uint64_t *enabled_ns);
/* The id of one event of @target. */
int ember_target_get_id (const EmberTarget *target, uint32_t ring, uint32_t slot, uint64_t *id);
/* Writes an EmberWireId for each event. */
int ember_targets_list_ids (const EmberTarget *targets, FILE *out);
