/* The only perf events that Emberline ever opens. */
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

/* Counts and writes nothing: it only owns a ring. */
struct perf_event_attr ember_attr_ring (uint32_t wakeup_bytes);

/* A descriptor, or the negated errno. Takes from @attr what the kernel is too old for. */
int ember_attr_open (struct perf_event_attr *attr, pid_t tid, int cpu);

/* 0 if this process may sample so, or else the errno. A @tid of -1 is the whole of @cpu. */
int ember_attr_probe (const EmberSampling *sampling, pid_t tid, int cpu);
