/* The counters of a session: events that count and take no samples. It serves the requests from
 * EMBER_OP_FIRST_COUNTING on, which are untrusted. */
#pragma once

#include "events/session.h"

/* Set @grant and @check as for a session, and the rest to zeros. */
typedef struct {
  EmberGrant grant;
  EmberOwnerCheck check;
  uint8_t *kinds; /* by descriptor */
  uint32_t n_kinds;
} EmberCounters;

/* Returns an errno or 0, and sets @step to where that came from. */
int ember_counters_serve (EmberCounters *counters, const EmberRequest *request, EmberReply *reply,
                          EmberStep *step, int *fd);
void ember_counters_close (EmberCounters *counters);
