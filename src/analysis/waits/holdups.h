/* The waits that held a program up, as against those of threads that merely had nothing to do.
 *
 * A wait for a CPU, a lock or the disk always counts. So does a wait for the world outside (a
 * timer, the network, another program) by a thread that does a fair part of the work. Any other
 * counts only while the whole program stands still, and such a moment counts once, however many
 * threads share it: for those that wait for the world outside or, without any, for the rest. */
#pragma once

#include "analysis/waits/kinds.h"

typedef struct {
  guint64 running_ns;
  guint64 waiting_ns;
  guint64 left_out_ns;

  /* The largest part of the waiting: one kind, in one function if that has most of the kind, or
   * else in EMBER_NONE. */
  EmberWaitKind kind;
  EmberFunctionId function;
  guint64 largest_ns;
} EmberHoldups;

EmberHoldups ember_find_holdups (const EmberWaitKinds *kinds);
