#include "events/slots.h"

#include <errno.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

#include "events/tracefs.h"

/* Of so many switches or wakings one gets a whole stack, while they are thinned. A prime, so that
 * it does not keep step with a loop. */
#define THINNED_PERIOD 127

#define BURST_STACK_BYTES 32768

void
ember_slots_clear (EmberSlots *slots)
{
  while (slots->n_anchors > 0)
    close (slots->anchors[--slots->n_anchors]);
}

/* A PMU serves only the CPUs of its core type, and refuses the others with ENOENT. */
static int
probe (EmberSlots *slots, EmberSlot *slot, const EmberRings *rings)
{
  uint32_t n_absent = 0;

  for (uint32_t i = 0; i < rings->n; i++) {
    int fd = ember_attr_open (&slot->attr, 0, rings->at[i].cpu, -1);

    if (fd >= 0 && i == 0 && slot->attr.type == PERF_TYPE_TRACEPOINT &&
        slots->n_anchors < EMBER_MAX_SLOTS)
      slots->anchors[slots->n_anchors++] = fd;
    else if (fd >= 0)
      close (fd);
    else if (fd == -ENOENT)
      n_absent++;
    else
      return -fd;
  }
  slot->is_partial = n_absent > 0;
  return n_absent < rings->n ? 0 : ENOENT;
}

static int
add (EmberSlots *slots, uint32_t number, struct perf_event_attr attr, const EmberRings *rings)
{
  EmberSlot slot = { .attr = attr, .is_used = true };
  int error = number < EMBER_MAX_SLOTS ? probe (slots, &slot, rings) : E2BIG;

  if (error == 0) {
    slots->at[number] = slot;
    slots->n = MAX (slots->n, number + 1);
  }
  return error;
}

int
ember_slots_init (EmberSlots *slots, const EmberSampling *sampling, const EmberRings *rings)
{
  *slots = (EmberSlots){ .sampling = *sampling, .n = EMBER_SLOT_FIRST_CHOSEN };

  /* Without the kernel, cycles would leave no way to tell a thread's user time from its whole time
   * on the CPU. And a hybrid machine may offer them on some CPUs only. */
  slots->sampling.cycles = sampling->kernel;
  int error = add (slots, EMBER_SLOT_TIMER, ember_attr_samples (&slots->sampling), rings);
  if (slots->sampling.cycles && (error != 0 || slots->at[EMBER_SLOT_TIMER].is_partial)) {
    slots->sampling.cycles = false;
    error = add (slots, EMBER_SLOT_TIMER, ember_attr_samples (&slots->sampling), rings);
  }
  return error != 0 ? error
                    : add (slots, EMBER_SLOT_SIDEBAND, ember_attr_sideband (sampling), rings);
}

/* Adds @attr twice: for every occurrence, and in the next slot for some. */
static int
add_all_and_some (EmberSlots *slots, uint32_t number, struct perf_event_attr attr,
                  const EmberRings *rings)
{
  int error = add (slots, number, attr, rings);

  attr.sample_period = THINNED_PERIOD;
  if (error == 0 && (error = add (slots, number + 1, attr, rings)) != 0)
    slots->at[number].is_used = false;
  return error;
}

int
ember_slots_add_switches (EmberSlots *slots, uint32_t stack_bytes, bool with_global_tids,
                          const EmberRings *rings)
{
  EmberSampling sampling = slots->sampling;
  uint64_t id = 0;

  sampling.stack_bytes = MIN (sampling.stack_bytes, stack_bytes);
  if (with_global_tids &&
      ember_tracefs_read_id (ember_tracefs_get (), "sched:sched_switch", &id) != 0)
    id = 0;
  int error = add_all_and_some (
      slots, EMBER_SLOT_SWITCHES,
      id != 0 ? ember_attr_tracepoint (&sampling, id) : ember_attr_switches (&sampling), rings);
  if (error != 0)
    return error;

  sampling.stack_bytes = MIN (sampling.stack_bytes, EMBER_WIRE_TOP_STACK_BYTES);
  struct perf_event_attr brief = ember_attr_switches (&sampling);
  brief.exclude_callchain_kernel = 1;
  /* Where there is no frame pointer the kernel faults on following it, which costs more than the
   * copy. */
  if (slots->sampling.stack_bytes > EMBER_WIRE_TOP_STACK_BYTES)
    brief.sample_max_stack = 1;
  return add (slots, EMBER_SLOT_BRIEF_SWITCHES, brief, rings);
}

int
ember_slots_add_wakings (EmberSlots *slots, bool only_own, const EmberRings *rings)
{
  EmberSampling sampling = slots->sampling;
  uint64_t id;
  int error = ember_tracefs_read_id (ember_tracefs_get (), EMBER_WAKING_TRACEPOINT, &id);

  sampling.stack_bytes = slots->at[EMBER_SLOT_SWITCHES].attr.sample_stack_user;
  if (error == 0)
    error = add (slots, EMBER_SLOT_ANY_WAKINGS, ember_attr_bare_tracepoint (id), rings);
  if (error == 0)
    error =
        add_all_and_some (slots, EMBER_SLOT_WAKINGS, ember_attr_tracepoint (&sampling, id), rings);
  return error == 0 && only_own ? add (slots, EMBER_SLOT_HEIRS, ember_attr_heirs (), rings) : error;
}

static int
apply (const EmberSlots *slots, const EmberEventSpec *spec, struct perf_event_attr *attr)
{
  int error = ember_spec_apply (spec, attr);

  if (error != 0 || slots->sampling.kernel)
    return error;
  attr->exclude_kernel = attr->exclude_hv = 1;
  return attr->exclude_user || ember_spec_is_of_kernel (spec) ? EACCES : 0;
}

int
ember_slots_add_sampled (EmberSlots *slots, const EmberEventSpec *spec, const EmberRings *rings)
{
  struct perf_event_attr attr = ember_attr_samples (&slots->sampling);
  uint64_t period = spec->period;

  attr.exclude_idle = 0;
  int error =
      spec->frequency_hz > EMBER_WIRE_MAX_FREQUENCY_HZ ? ERANGE : apply (slots, spec, &attr);
  if (error != 0)
    return error;

  if (period == 0 && spec->frequency_hz == 0 && attr.type == PERF_TYPE_TRACEPOINT)
    period = 1;
  /* Every occurrence can mean bursts, and each sample takes its whole copy's room in the ring. */
  if (period == 1)
    attr.sample_stack_user = MIN (attr.sample_stack_user, BURST_STACK_BYTES);
  if (period != 0)
    ember_attr_set_period (&attr, period);
  else if (spec->frequency_hz != 0)
    attr.sample_freq = spec->frequency_hz;
  if (attr.type == PERF_TYPE_SOFTWARE && attr.config == PERF_COUNT_SW_CPU_CLOCK)
    attr.exclude_idle = 1;
  return add (slots, slots->n, attr, rings);
}

/* A group that opens may still never run, if the watchdog holds a counter that it needs. */
static int
try_group (const EmberSlots *slots, bool inherit)
{
  struct perf_event_attr leader = slots->at[EMBER_SLOT_TIMER].attr;
  int fds[EMBER_MAX_SLOTS];
  uint32_t n = 0;

  leader.inherit = inherit;
  fds[n++] = ember_attr_open (&leader, 0, -1, -1);
  for (uint32_t i = 0; i < slots->n && fds[n - 1] >= 0; i++) {
    struct perf_event_attr member = slots->at[i].attr;
    member.inherit = inherit;
    if (slots->at[i].is_member)
      fds[n++] = ember_attr_open (&member, 0, -1, fds[0]);
  }

  EmberReading reading = { 0 };
  int error = fds[n - 1] < 0 ? -fds[n - 1] : 0;
  if (error == 0 && (ioctl (fds[0], PERF_EVENT_IOC_ENABLE, 0) != 0 ||
                     ember_attr_read (&leader, fds[0], &reading) != 0 || reading.running_ns == 0))
    error = EBUSY;
  while (n-- > 0)
    if (fds[n] >= 0)
      close (fds[n]);
  return error;
}

static void
join_timer (EmberSlot *slot)
{
  slot->is_member = true;
  slot->attr.disabled = 0; /* it follows its leader */
}

int
ember_slots_add_counter (EmberSlots *slots, const EmberEventSpec *spec, bool inherit,
                         const EmberRings *rings)
{
  const struct perf_event_attr lone_timer = slots->at[EMBER_SLOT_TIMER].attr;
  EmberSlot *member = &slots->at[slots->n];
  struct perf_event_attr attr = ember_attr_counter (&slots->sampling);
  int error = apply (slots, spec, &attr);

  attr.precise_ip = 0;
  if (error != 0 || (error = add (slots, slots->n, attr, rings)) != 0)
    return error;

  join_timer (member);
  slots->at[EMBER_SLOT_TIMER].attr.sample_type |= PERF_SAMPLE_READ;
  slots->at[EMBER_SLOT_TIMER].attr.read_format |= PERF_FORMAT_GROUP;
  error = member->is_partial ? ENOTSUP : try_group (slots, inherit);
  if (error != 0) {
    slots->at[EMBER_SLOT_TIMER].attr = lone_timer;
    slots->at[--slots->n] = (EmberSlot){ 0 };
  }
  return error;
}

int
ember_slots_add_handovers (EmberSlots *slots, const EmberRings *rings)
{
  struct perf_event_attr attr = ember_attr_counter (&slots->sampling);

  attr.config = PERF_COUNT_SW_CONTEXT_SWITCHES;
  attr.sample_period = 1;
  attr.sample_type |= PERF_SAMPLE_READ;
  attr.read_format |= PERF_FORMAT_GROUP;

  int error = add (slots, slots->n, attr, rings);
  if (error == 0)
    join_timer (&slots->at[slots->n - 1]);
  return error;
}

bool
ember_slot_is_on (uint32_t slot, bool thinned)
{
  if (slot == EMBER_SLOT_SWITCHES || slot == EMBER_SLOT_WAKINGS)
    return !thinned;
  return thinned || (slot != EMBER_SLOT_SOME_SWITCHES && slot != EMBER_SLOT_BRIEF_SWITCHES &&
                     slot != EMBER_SLOT_SOME_WAKINGS);
}
