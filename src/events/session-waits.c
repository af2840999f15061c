/* The requests about waits: switches, wakings, and the pace at which they get whole stacks. */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "events/proc.h"
#include "events/session-private.h"
#include "events/tracefs.h"

/* The rate on one CPU that stacks at switches are sized for. */
#define WAITS_HZ 2000

static int
open_more_rings (EmberSession *session, EmberRingSet set)
{
  int error = ember_rings_open_beside (
      &session->rings[set], session->rings,
      session->slots.sampling.stack_bytes > EMBER_WIRE_TOP_STACK_BYTES, &session->step);

  if (error == 0)
    session->step = EMBER_STEP_EVENT;
  return error;
}

static int
add_switches (EmberSession *session, EmberReply *reply)
{
  EmberRings *rings = &session->rings[EMBER_RINGS_SWITCHES];
  int error = rings->n > 0 || !session->slots.sampling.kernel
                  ? EINVAL
                  : open_more_rings (session, EMBER_RINGS_SWITCHES);
  if (error != 0)
    return error;

  /* sched_switch would also name whoever runs next, which may be a stranger. */
  bool with_global_tids = session->grant != EMBER_GRANT_OWN && ember_proc_is_in_pid_namespace ();
  error = ember_slots_add_switches (
      &session->slots, ember_rings_afford_stack (rings->bytes, WAITS_HZ), with_global_tids, rings);
  if (error != 0)
    ember_rings_close (rings);
  reply->ring_bytes = rings->bytes;
  return error;
}

static int
add_wakings (EmberSession *session, EmberReply *reply)
{
  EmberRings *rings = &session->rings[EMBER_RINGS_WAKINGS];

  if (rings->n > 0 || !session->slots.at[EMBER_SLOT_BRIEF_SWITCHES].is_used)
    return EINVAL;
  /* Whose a waking is could not be told from the tids of another namespace. */
  if (session->grant == EMBER_GRANT_OWN && ember_proc_is_in_pid_namespace ())
    return ember_session_refuse (session);

  int error = ember_tracefs_find_field (ember_tracefs_get (), EMBER_WAKING_TRACEPOINT, "pid",
                                        &reply->wakee_offset);
  if (error == 0)
    error = open_more_rings (session, EMBER_RINGS_WAKINGS);
  if (error == 0)
    error = ember_slots_add_wakings (&session->slots, session->grant == EMBER_GRANT_OWN, rings);
  if (error != 0)
    ember_rings_close (rings);
  session->wakeups.check = session->grant == EMBER_GRANT_OWN ? session->check : NULL;
  session->wakeups.clock_lead_ns = ember_proc_read_clock_lead_ns ();
  session->wakeups.wakee_offset = reply->wakee_offset;
  return error;
}

/* It runs at once, since a target may start by itself. */
static int
open_any_wakings (EmberSession *session)
{
  const EmberRings *rings = &session->rings[EMBER_RINGS_WAKINGS];

  if (rings->n == 0 || session->any_wakings != NULL)
    return 0;
  if (session->any_waking_ids == NULL &&
      (session->any_waking_ids = calloc (rings->n, sizeof (uint64_t))) == NULL)
    return ENOMEM;

  int error = ember_session_open_target (
      session, &session->any_wakings,
      (EmberTargetPlan){ .tid = -1, .slots = EMBER_SLOTS_OF_ANY_WAKINGS }, -1);
  for (uint32_t ring = 0; error == 0 && ring < rings->n; ring++)
    error = ember_target_get_id (session->any_wakings, ring, EMBER_SLOT_ANY_WAKINGS,
                                 &session->any_waking_ids[ring]);
  return error != 0 ? error
                    : ember_targets_switch (session->any_wakings, &session->slots,
                                            EMBER_SLOT_ANY_WAKINGS, true);
}

int
ember_session_follow_wakings (EmberSession *session, EmberTargetPlan plan, int task)
{
  if (session->rings[EMBER_RINGS_WAKINGS].n == 0)
    return 0;

  plan.slots = EMBER_SLOTS_OF_WAKERS;
  session->wakeups.whole_system = plan.tid == -1;
  int error = ember_session_open_target (session, &session->wakers, plan, task);
  return error != 0 ? error : open_any_wakings (session);
}

static int
watch_waker (EmberSession *session, pid_t tid)
{
  if (tid <= 0 || session->is_disabled)
    return EINVAL;

  session->step = EMBER_STEP_FILE;
  int task = ember_proc_open (tid);
  if (task < 0)
    return -task;

  EmberTarget *waker = NULL;
  int error = ember_session_open_target (
      session, &waker, (EmberTargetPlan){ .tid = tid, .slots = EMBER_SLOTS_OF_WAKERS }, task);
  close (task);
  if (error != 0)
    return error;

  error = ember_targets_switch (waker, &session->slots,
                                session->is_thinned ? EMBER_SLOT_SOME_WAKINGS : EMBER_SLOT_WAKINGS,
                                true);
  waker->next = session->wakers;
  session->wakers = waker;
  return error;
}

/* The new come on before the old go off, so that no switch falls between. */
static int
set_pace (EmberSession *session, bool thinned)
{
  if (session->is_disabled)
    return EINVAL;

  session->is_thinned = thinned;
  int error =
      ember_session_switch_slots (session, EMBER_SLOT_SWITCHES, EMBER_SLOT_SOME_WAKINGS, true);
  return error != 0 ? error
                    : ember_session_switch_slots (session, EMBER_SLOT_SWITCHES,
                                                  EMBER_SLOT_SOME_WAKINGS, false);
}

void
ember_session_take_wakings (EmberSession *session, FILE *out)
{
  if (session->any_wakings != NULL)
    ember_wakeups_take (&session->wakeups, &session->rings[EMBER_RINGS_WAKINGS],
                        session->any_waking_ids, &session->slots.at[EMBER_SLOT_WAKINGS].attr, out);
}

static int
list_wakings (EmberSession *session, int *fd)
{
  if (!ember_wakeups_are_waiting (&session->rings[EMBER_RINGS_WAKINGS]))
    return 0;

  FILE *list = ember_wire_begin_list ();
  if (list == NULL)
    return errno;
  ember_session_take_wakings (session, list);
  return ember_wire_end_list (list, fd);
}

int
ember_session_serve_waits (EmberSession *session, const EmberRequest *request, EmberReply *reply,
                           int *fd)
{
  if (request->op == EMBER_OP_ADD_SWITCHES)
    return session->targets != NULL ? EINVAL : add_switches (session, reply);
  if (request->op == EMBER_OP_ADD_WAKINGS)
    return session->targets != NULL ? EINVAL : add_wakings (session, reply);
  if (request->op == EMBER_OP_SET_PACE)
    return set_pace (session, (request->flags & EMBER_FLAG_THINNED) != 0);
  if (session->any_wakings == NULL)
    return EINVAL;
  if (request->op == EMBER_OP_WATCH_WAKER)
    return watch_waker (session, request->tid);
  if (request->op == EMBER_OP_FORGET_WAKER) {
    ember_targets_remove (&session->wakers, request->tid);
    return 0;
  }
  return list_wakings (session, fd);
}
