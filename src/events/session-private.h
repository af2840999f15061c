/* What the files of a session share. Each function returns 0 or an errno. */
#pragma once

#include "events/counting.h"
#include "events/targets.h"
#include "events/wakeups.h"

struct EmberSession {
  EmberGrant grant;
  EmberOwnerCheck check;
  EmberRings rings[EMBER_N_RING_SETS];
  EmberSlots slots;
  EmberTarget *targets;
  EmberTarget *wakers; /* apart, because they can be given up */
  EmberTarget *any_wakings;
  uint64_t *any_waking_ids; /* by ring */
  EmberWakeups wakeups;
  EmberCounters counters;
  bool is_thinned;
  bool is_disabled; /* for good */
  EmberStep step;   /* that the request under way has reached */
};

int ember_session_refuse (EmberSession *session);

/* Puts a new target at the head of @list. @task is the folder of its thread, or -1 for none. */
int ember_session_open_target (EmberSession *session, EmberTarget **list, EmberTargetPlan plan,
                               int task);

/* Switches on, or off, the slots from @first to @last that the pace wants so. */
int ember_session_switch_slots (EmberSession *session, uint32_t first, uint32_t last, bool on);

/* session-waits.c */

/* Opens, for a thread or the system that has just become a target, the events of wakings. */
int ember_session_follow_wakings (EmberSession *session, EmberTargetPlan plan, int task);
int ember_session_serve_waits (EmberSession *session, const EmberRequest *request,
                               EmberReply *reply, int *fd);
