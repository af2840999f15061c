#include "events/targets.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

static int
get_fd (const EmberTarget *target, uint32_t ring, uint32_t slot)
{
  return target->fds[ring * target->n_slots + slot];
}

static void
free_target (EmberTarget *target)
{
  for (uint32_t i = target->n_rings * target->n_slots; i-- > 0;)
    if (target->fds[i] >= 0)
      close (target->fds[i]);
  free (target);
}

void
ember_targets_remove (EmberTarget **targets, pid_t tid)
{
  while (*targets != NULL) {
    EmberTarget *target = *targets;

    if (tid != 0 && target->tid != tid) {
      targets = &target->next;
    } else {
      *targets = target->next;
      free_target (target);
    }
  }
}

int
ember_target_open (EmberTarget **opened, const EmberSlots *slots, const EmberRings *rings,
                   EmberTargetPlan plan)
{
  size_t n = (size_t) rings->n * slots->n;
  EmberTarget *target = malloc (sizeof *target + n * sizeof target->fds[0]);
  int error = 0;

  if (target == NULL)
    return ENOMEM;
  *target = (EmberTarget){ NULL, plan.tid, rings->n, slots->n };
  for (uint32_t i = 0; i < n; i++) {
    uint32_t ring = i / slots->n;
    uint32_t number = i % slots->n;
    EmberSlot slot = slots->at[number];

    target->fds[i] = -1;
    if (error != 0 || !slot.is_used || (plan.slots >> number & 1) == 0)
      continue;
    slot.attr.inherit = plan.inherit;
    slot.attr.enable_on_exec = plan.on_exec && !slot.is_member && ember_slot_is_on (number, false);
    target->fds[i] =
        ember_attr_open (&slot.attr, plan.tid, rings->at[ring].cpu,
                         slot.is_member ? get_fd (target, ring, EMBER_SLOT_TIMER) : -1);
    if (target->fds[i] < 0 && !(slot.is_partial && target->fds[i] == -ENOENT))
      error = -target->fds[i];
  }

  if (error != 0)
    free_target (target);
  else
    *opened = target;
  return error;
}

static EmberRingSet
get_ring_set (uint32_t slot)
{
  if (slot < EMBER_SLOT_SWITCHES || slot >= EMBER_SLOT_FIRST_CHOSEN)
    return EMBER_RINGS_MAIN;
  return slot < EMBER_SLOT_WAKINGS ? EMBER_RINGS_SWITCHES : EMBER_RINGS_WAKINGS;
}

int
ember_target_connect (const EmberTarget *target, const EmberSlots *slots, const EmberRings *sets)
{
  for (uint32_t ring = 0; ring < target->n_rings; ring++) {
    for (uint32_t slot = 0; slot < target->n_slots; slot++) {
      int fd = get_fd (target, ring, slot);

      if (fd < 0 || (slots->at[slot].is_member && slots->at[slot].attr.sample_period == 0))
        continue;
      if (ioctl (fd, PERF_EVENT_IOC_SET_OUTPUT, sets[get_ring_set (slot)].at[ring].fd) != 0)
        return errno;
      /* The thread that a hard interrupt borrows has nothing to do with whom that wakes. Without
       * the filter its stack is only copied in vain. */
      if (slot == EMBER_SLOT_WAKINGS || slot == EMBER_SLOT_SOME_WAKINGS)
        ioctl (fd, PERF_EVENT_IOC_SET_FILTER, "!(common_flags & 8)");
    }
  }
  return 0;
}

int
ember_targets_switch (const EmberTarget *targets, const EmberSlots *slots, uint32_t slot, bool on)
{
  for (const EmberTarget *target = targets; target != NULL && !slots->at[slot].is_member;
       target = target->next)
    for (uint32_t ring = 0; ring < target->n_rings; ring++)
      if (get_fd (target, ring, slot) >= 0 &&
          ioctl (get_fd (target, ring, slot), on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE,
                 0) != 0)
        return errno;
  return 0;
}

int
ember_targets_read (const EmberTarget *targets, const EmberSlots *slots, uint32_t slot,
                    uint32_t ring, EmberReading *sum, uint64_t *enabled_ns)
{
  for (const EmberTarget *target = targets; target != NULL; target = target->next) {
    EmberReading sideband = { 0 };
    EmberReading reading = { 0 };

    if (get_fd (target, ring, slot) < 0)
      continue;

    /* The kernel's own time enabled takes in what a thread ran on other CPUs. The sideband needs no
     * counter, so it runs whenever the thread is on this one. */
    int error = enabled_ns != NULL
                    ? ember_attr_read (&slots->at[EMBER_SLOT_SIDEBAND].attr,
                                       get_fd (target, ring, EMBER_SLOT_SIDEBAND), &sideband)
                    : 0;
    if (error != 0 || (error = ember_attr_read (&slots->at[slot].attr, get_fd (target, ring, slot),
                                                &reading)) != 0)
      return error;
    sum->count += reading.count;
    sum->running_ns += reading.running_ns;
    sum->n_lost += reading.n_lost;
    if (enabled_ns != NULL)
      *enabled_ns += sideband.running_ns;
  }
  return 0;
}

int
ember_target_get_id (const EmberTarget *target, uint32_t ring, uint32_t slot, uint64_t *id)
{
  return ioctl (get_fd (target, ring, slot), PERF_EVENT_IOC_ID, id) == 0 ? 0 : errno;
}

int
ember_targets_list_ids (const EmberTarget *targets, FILE *out)
{
  for (const EmberTarget *target = targets; target != NULL; target = target->next) {
    for (uint32_t i = 0; i < target->n_rings * target->n_slots; i++) {
      EmberWireId row = { .slot = i % target->n_slots };

      if (target->fds[i] < 0)
        continue;
      if (ioctl (target->fds[i], PERF_EVENT_IOC_ID, &row.id) != 0)
        return errno;
      fwrite (&row, sizeof row, 1, out);
    }
  }
  return 0;
}
