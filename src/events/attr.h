/* How the perf events of a recording are set up, opened and read. */
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

typedef struct {
  bool kernel;
  bool cycles; /* else cpu-clock */
  uint32_t frequency_hz;
  uint32_t stack_bytes;
} EmberSampling;

struct perf_event_attr ember_attr_samples (const EmberSampling *sampling);

/* Mappings, names, forks, exits and switches. An event of their own keeps their losses apart from
 * those of samples. */
struct perf_event_attr ember_attr_sideband (const EmberSampling *sampling);

/* A sample at every switch away from a thread, or at every hit of a tracepoint with its fields. */
struct perf_event_attr ember_attr_switches (const EmberSampling *sampling);
struct perf_event_attr ember_attr_tracepoint (const EmberSampling *sampling, uint64_t id);
/* With nothing but its fields, and when and where. */
struct perf_event_attr ember_attr_bare_tracepoint (uint64_t id);
/* Only forks and exits. */
struct perf_event_attr ember_attr_heirs (void);

/* For a member of the timer's group, which still needs its event. */
struct perf_event_attr ember_attr_counter (const EmberSampling *sampling);

void ember_attr_set_period (struct perf_event_attr *attr, uint64_t period);

/* Counts and writes nothing: it only owns a ring. */
struct perf_event_attr ember_attr_ring (uint32_t wakeup_bytes);

/* A descriptor, or the negated errno. Takes from @attr what the kernel is too old for.
 * @leader is -1 outside a group. */
int ember_attr_open (struct perf_event_attr *attr, pid_t tid, int cpu, int leader);

typedef struct {
  uint64_t count;
  uint64_t running_ns;
  uint64_t n_lost; /* 0 before Linux 6.0 */
} EmberReading;

/* Of the event at @fd, with all its inherited copies. Returns 0 or an errno. */
int ember_attr_read (const struct perf_event_attr *attr, int fd, EmberReading *reading);

/* 0 if this process may sample so, or else the errno. A @tid of -1 is the whole of @cpu. */
int ember_attr_probe (const EmberSampling *sampling, pid_t tid, int cpu);
