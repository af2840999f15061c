#include "record/counting/places.h"

#include <errno.h>

void
ember_bench_fail (EmberBench *bench, guint event, int code, char *cause)
{
  EmberCounterState *state = &bench->states[event];

  g_free (state->cause);
  state->failure = code;
  state->cause = cause != NULL ? cause : ember_event_find_cause (bench->events->pdata[event], code);
}

static gboolean
needs_clock (const EmberEvent *event, gint32 tid, int cpu)
{
  return tid != -1 && (event->is_hardware || event->group != 0) &&
         (cpu != -1 || event->cpus != NULL);
}

static guint
count_clocks (const EmberBench *bench, gint32 tid, int cpu)
{
  for (guint i = 0; i < bench->events->len; i++)
    if (bench->states[i].failure == 0 && needs_clock (bench->events->pdata[i], tid, cpu))
      return cpu != -1 ? 1 : bench->online_cpus->len;
  return 0;
}

static EmberReply
open_counter (const EmberBench *bench, EmberCounter *counter, EmberRequest request)
{
  if ((request.flags & EMBER_COUNT_REPORT_EXITS) != 0) {
    int code = ember_task_feed_add_ring (bench->feed, request.cpu, counter, &request.ring);

    if (code != 0)
      return (EmberReply){ .error = code, .step = EMBER_STEP_RING };
    counter->heirs = g_array_new (FALSE, TRUE, sizeof (EmberHeir));
  }
  request.op = EMBER_OP_OPEN_COUNTER;

  EmberReply reply = ember_access_call (bench->access, request, NULL);
  counter->handle = reply.handle;
  counter->was_opened = reply.error == 0;
  counter->cpu = request.cpu;
  return reply;
}

static guint64
find_leader (const EmberPlace *place, const EmberBench *bench, guint event)
{
  guint group = ((const EmberEvent *) bench->events->pdata[event])->group;

  for (guint i = 0; group != 0 && i < event; i++)
    if (((const EmberEvent *) bench->events->pdata[i])->group == group &&
        place->counters[i].handle != 0)
      return place->counters[i].handle;
  return 0;
}

/* Whether the event opens is its own affair. Returns an errno that is the whole place's, or 0. */
static int
open_event (EmberPlace *place, EmberBench *bench, guint index, EmberRequest request)
{
  const EmberEvent *event = bench->events->pdata[index];
  const EmberCounterState *state = &bench->states[index];

  if (state->failure != 0 || (place->cpu != -1 && !ember_event_runs_on (event, place->cpu)))
    return 0;
  request.spec = event->spec;
  request.leader = find_leader (place, bench, index);
  /* The clocks count the kernel's time whatever they are told, and then need no right to it. */
  if (state->user_only || event->counts_time)
    request.spec.flags |= EMBER_SPEC_NO_KERNEL | EMBER_SPEC_NO_HYPERVISOR;

  EmberReply reply = open_counter (bench, &place->counters[index], request);
  if (reply.error == 0 || reply.step != EMBER_STEP_EVENT || reply.error == ESRCH ||
      reply.error == EMFILE || reply.error == ENFILE)
    return reply.error;

  /* Such a PMU may be refusing only to leave the kernel out. */
  gboolean lacks_right =
      state->user_only && reply.error == EINVAL && event->spec.type >= PERF_TYPE_MAX;
  if (reply.error == EACCES && place->tid != -1) {
    EmberCounter probe = { 0 };
    int code =
        open_counter (bench, &probe,
                      (EmberRequest){ .tid = place->tid, .cpu = -1, .spec = EMBER_SPEC_DUMMY })
            .error;
    if (code != 0)
      return code;
    ember_access_call (bench->access,
                       (EmberRequest){ .op = EMBER_OP_CLOSE_COUNTER, .handle = probe.handle },
                       NULL);
  }
  ember_bench_fail (bench, index, lacks_right ? EACCES : reply.error, NULL);
  return 0;
}

EmberPlace *
ember_place_open (EmberBench *bench, gint32 tid, int cpu, EmberCountFlags flags, int *code)
{
  guint n_events = bench->events->len;
  guint n_counters = n_events + count_clocks (bench, tid, cpu);
  EmberPlace *place = g_malloc0 (sizeof *place + n_counters * sizeof (EmberCounter));
  EmberRequest request = { .flags = flags, .tid = tid, .cpu = cpu, .spec = EMBER_SPEC_DUMMY };

  place->tid = tid;
  place->cpu = cpu;
  place->n_counters = n_counters;
  *code = 0;
  for (guint i = 0; *code == 0 && i < n_events; i++)
    *code = open_event (place, bench, i, request);
  for (guint i = n_events; *code == 0 && i < n_counters; i++) {
    request.cpu = cpu != -1 ? cpu : g_array_index (bench->online_cpus, int, i - n_events);
    *code = open_counter (bench, &place->counters[i], request).error;
  }
  if (*code == 0)
    return place;
  ember_place_close (place, bench);
  ember_place_free (place);
  return NULL;
}

int
ember_place_read (EmberPlace *place, const EmberBench *bench)
{
  for (guint i = 0; i < place->n_counters; i++) {
    EmberRequest request = { .op = EMBER_OP_READ_COUNTER, .handle = place->counters[i].handle };
    if (request.handle == 0)
      continue;

    EmberReply reply = ember_access_call (bench->access, request, NULL);
    if (reply.error != 0)
      return reply.error;
    place->counters[i].count = reply.count;
  }
  return 0;
}

void
ember_place_close (EmberPlace *place, const EmberBench *bench)
{
  for (guint i = place->n_counters; i-- > 0;) {
    EmberRequest request = { .op = EMBER_OP_CLOSE_COUNTER, .handle = place->counters[i].handle };

    if (request.handle != 0)
      ember_access_call (bench->access, request, NULL);
    place->counters[i].handle = 0;
  }
}

void
ember_place_free (EmberPlace *place)
{
  for (guint i = 0; i < place->n_counters; i++)
    g_clear_pointer (&place->counters[i].heirs, g_array_unref);
  g_free (place);
}

void
ember_place_tally (const EmberPlace *place, const EmberBench *bench, const EmberCount *readings,
                   EmberCounts *counts, guint row)
{
  for (guint i = 0; i < counts->n_events; i++) {
    const EmberEvent *event = bench->events->pdata[i];
    EmberTotal total = { event->name, readings[i].raw, readings[i].enabled_ns,
                         readings[i].running_ns };

    if (!place->counters[i].was_opened || bench->states[i].failure != 0)
      continue;
    if (needs_clock (event, place->tid, place->cpu)) {
      total.enabled_ns = 0;
      for (guint clock = counts->n_events; clock < place->n_counters; clock++)
        if (ember_event_runs_on (event, place->counters[clock].cpu))
          total.enabled_ns += readings[clock].running_ns;
    } else if (!event->is_hardware && event->group == 0) {
      total.enabled_ns = 0; /* it never waits for a counter */
    }
    total.enabled_ns = MAX (total.enabled_ns, total.running_ns);
    ember_counts_add (counts, row, i, &total);
  }
}
