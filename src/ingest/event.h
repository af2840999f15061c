/* What the samples of one perf event mean. */
#pragma once

#include "profile/profile.h"

/* What they tell besides their metric. */
typedef enum {
  EMBER_ROLE_NONE,
  /* The metric "cpu", for an event that does not count time: the switches tell how long. */
  EMBER_ROLE_TIMER,
  /* The stack of the wait that is about to begin: context-switches, or sched:sched_switch. */
  EMBER_ROLE_SWITCH,
  /* Just the top of that stack, for when only some switches can afford the whole. */
  EMBER_ROLE_SWITCH_BRIEF,
  /* sched:sched_waking, with its raw fields. */
  EMBER_ROLE_WAKING,
  /* The same, without a stack and from any thread, also one that is not recorded. */
  EMBER_ROLE_WAKING_ANYWHERE,
  /* A thread is leaving a CPU whose counters stay there. Its readings are those of the event before
   * this one, and what they have risen by is kept for that thread's next sample. */
  EMBER_ROLE_HANDOVER,
} EmberIngestRole;

typedef struct {
  const char *name; /* NULL for no metric */
  EmberUnit unit;
} EmberIngestMetric;

typedef struct {
  EmberIngestMetric metric; /* weighed by the samples' periods */
  guint64 period;           /* of a sample that gives none */
  EmberIngestRole role;
  guint wakee_offset; /* of the field "pid" in sched_waking */

  /* A metric for each reading of a sample, in the group's order. What it has risen by since the
   * sample before goes to this one's stack; a sample where it has not risen gets no row. */
  const EmberIngestMetric *readings;
  guint n_readings;
  gboolean is_inherited; /* so that each thread has readings of its own */
} EmberIngestEvent;
