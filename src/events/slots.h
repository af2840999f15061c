/* Which events a session opens on each of its targets, and how each is set up. */
#pragma once

#include "events/attr.h"
#include "events/rings.h"

typedef struct {
  struct perf_event_attr attr;
  bool is_used;
  bool is_partial; /* the CPUs of another core type lack it */
  bool is_member;  /* of the timer's group */
} EmberSlot;

typedef struct {
  EmberSampling sampling;
  EmberSlot at[EMBER_MAX_SLOTS];
  uint32_t n; /* none from here on is used */
  /* Closing the last event of a tracepoint takes the kernel some 50 ms, so a trial is kept open. */
  int anchors[EMBER_MAX_SLOTS];
  uint32_t n_anchors;
} EmberSlots;

void ember_slots_clear (EmberSlots *slots);

/* Each of these tries its events on the CPUs of @rings, and returns 0 or an errno. */

/* The sideband and the timer. Chooses between cycles and cpu-clock. */
int ember_slots_init (EmberSlots *slots, const EmberSampling *sampling, const EmberRings *rings);

/* @stack_bytes is how much a whole stack may copy. */
int ember_slots_add_switches (EmberSlots *slots, uint32_t stack_bytes, bool with_global_tids,
                              const EmberRings *rings);
int ember_slots_add_wakings (EmberSlots *slots, bool only_own, const EmberRings *rings);

/* These take slot number n. */
int ember_slots_add_sampled (EmberSlots *slots, const EmberEventSpec *spec,
                             const EmberRings *rings);
/* Fails where the kernel cannot read it with each sample, or the counters would not all fit. */
int ember_slots_add_counter (EmberSlots *slots, const EmberEventSpec *spec, bool inherit,
                             const EmberRings *rings);
int ember_slots_add_handovers (EmberSlots *slots, const EmberRings *rings);

/* Whether a slot's events run while waits are thinned, or while they are not. */
bool ember_slot_is_on (uint32_t slot, bool thinned);
