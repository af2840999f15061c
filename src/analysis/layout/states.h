/* What a thread can be doing, in as many sorts as colours can tell apart. */
#pragma once

#include "analysis/waits/kinds.h"

typedef enum {
  EMBER_STATE_RUNNING,
  EMBER_STATE_FILTERED, /* running, on a CPU that the query leaves out */
  EMBER_STATE_RUNNABLE,
  EMBER_STATE_WAITING, /* for something else than the following, or nobody knows for what */
  EMBER_STATE_LOCK,
  EMBER_STATE_DISK,
  EMBER_STATE_POLL,
  EMBER_STATE_OTHERS, /* for another thread or process to signal, or to end */
  EMBER_STATE_SLEEP,
  EMBER_N_STATES
} EmberThreadState;

/* Of a @row of the profile's waits. */
static inline EmberThreadState
ember_wait_get_state (const EmberWaitKinds *kinds, gsize row)
{
  switch (ember_wait_kinds_get (kinds, row)) {
  case EMBER_WAIT_KIND_RUNNABLE:
    return EMBER_STATE_RUNNABLE;
  case EMBER_WAIT_KIND_LOCK:
    return EMBER_STATE_LOCK;
  case EMBER_WAIT_KIND_DISK:
    return EMBER_STATE_DISK;
  case EMBER_WAIT_KIND_POLL:
  case EMBER_WAIT_KIND_PIPE:
    return EMBER_STATE_POLL;
  case EMBER_WAIT_KIND_CONDITION:
  case EMBER_WAIT_KIND_JOIN:
  case EMBER_WAIT_KIND_CHILD:
    return EMBER_STATE_OTHERS;
  case EMBER_WAIT_KIND_SLEEP:
    return EMBER_STATE_SLEEP;
  default:
    return EMBER_STATE_WAITING;
  }
}

/* Whether a thread in that state has work to do, and is kept from it. */
static inline gboolean
ember_state_is_stall (EmberThreadState state)
{
  return state == EMBER_STATE_RUNNABLE || state == EMBER_STATE_LOCK || state == EMBER_STATE_DISK;
}

/* What a metric is a measure of, which decides how it is shown over time. */
typedef enum {
  EMBER_MEASURE_RUNNING,
  EMBER_MEASURE_WAITING,
  EMBER_MEASURE_WALL,
  EMBER_MEASURE_EVENTS, /* anything that is not time */
} EmberMeasure;

static inline EmberMeasure
ember_profile_get_measure (const EmberProfile *profile, EmberMetricId id)
{
  if (id >= profile->n_metrics)
    return EMBER_MEASURE_RUNNING;

  const EmberMetric *metric = &profile->metrics[id];
  return metric->series == profile->waits         ? EMBER_MEASURE_WAITING
         : metric->plus_waits                     ? EMBER_MEASURE_WALL
         : metric->unit == EMBER_UNIT_NANOSECONDS ? EMBER_MEASURE_RUNNING
                                                  : EMBER_MEASURE_EVENTS;
}
