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

typedef struct {
  pid_t tid;
  uint64_t slots; /* a bit for each */
  bool inherit;
  bool on_exec;
} EmberTargetPlan;

#define EMBER_SLOTS_OF_WAKERS \
  (UINT64_C (1) << EMBER_SLOT_WAKINGS | UINT64_C (1) << EMBER_SLOT_SOME_WAKINGS)
#define EMBER_SLOTS_OF_ANY_WAKINGS (UINT64_C (1) << EMBER_SLOT_ANY_WAKINGS)
#define EMBER_SLOTS_OF_TARGETS (~(EMBER_SLOTS_OF_WAKERS | EMBER_SLOTS_OF_ANY_WAKINGS))

/* Each of these returns 0 or an errno. */

/* Opens them, disabled. */
int ember_target_open (EmberTarget **opened, const EmberSlots *slots, const EmberRings *rings,
                       EmberTargetPlan plan);
/* Gives them their rings. @sets has EMBER_N_RING_SETS. */
int ember_target_connect (const EmberTarget *target, const EmberSlots *slots,
                          const EmberRings *sets);

/* Frees those of a list that are on @tid, or with 0 all. */
void ember_targets_remove (EmberTarget **targets, pid_t tid);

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
