/* One event to count or to sample on, in a fixed form that can be sent to the helper. */
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>

#define EMBER_SPEC_TRACEPOINT_BYTES 96

typedef enum {
  EMBER_SPEC_NO_USER = 1 << 0,
  EMBER_SPEC_NO_KERNEL = 1 << 1,
  EMBER_SPEC_NO_HYPERVISOR = 1 << 2,
  EMBER_SPEC_NO_HOST = 1 << 3,
  EMBER_SPEC_NO_GUEST = 1 << 4,
  EMBER_SPEC_ALL_FLAGS = (1 << 5) - 1,
} EmberSpecFlags;

typedef struct {
  uint32_t type;
  uint16_t flags;
  uint16_t precise; /* 0 to 3 */
  uint64_t config;
  uint64_t config1;
  uint64_t config2;
  /* For sampling: a sample at every @period events, or @frequency_hz a second. At most one is set.
   */
  uint64_t period;
  uint64_t frequency_hz;
  /* For PERF_TYPE_TRACEPOINT, "group:name" in place of a config: only root can read the ids. */
  char tracepoint[EMBER_SPEC_TRACEPOINT_BYTES];
} EmberEventSpec;

/* Counts nothing, and takes no more right than that to watch the task. */
#define EMBER_SPEC_DUMMY                            \
  ((EmberEventSpec){ .type = PERF_TYPE_SOFTWARE,    \
                     .config = PERF_COUNT_SW_DUMMY, \
                     .flags = EMBER_SPEC_NO_KERNEL | EMBER_SPEC_NO_HYPERVISOR })

/* Checks an untrusted @spec, and sets the type, configs, exclusions and precision of @attr; not the
 * period. Returns 0 or an errno: EINVAL if it is out of range, ENOENT if there is no such PMU or
 * tracepoint, EOPNOTSUPP for probes, breakpoints and hardware tracing, and what tracefs gave. */
int ember_spec_apply (const EmberEventSpec *spec, struct perf_event_attr *attr);

/* Whether it would count other tasks even when opened on one, as Intel's AnyThread bit does. The
 * own-process grant must refuse those. */
bool ember_spec_reaches_others (const EmberEventSpec *spec);

/* Whether, opened on one thread, it may sample another. Many kernels give the scheduler's
 * tracepoints to the thread that they are about, with the tid, kernel frames and stack memory of
 * whichever is running. The own-process grant may count those, but not sample them. */
bool ember_spec_samples_others (const EmberEventSpec *spec);

/* Whether the kernel counts it for the woken thread as well as the waker, where it is opened on a
 * thread and one CPU. */
bool ember_spec_counts_wakees (const EmberEventSpec *spec);

/* Whether the PMU of this name in sysfs is of a kind that ember_spec_apply() refuses. */
bool ember_spec_refuses_pmu (const char *name);

/* Whether it happens only in the kernel, so that without the kernel it would open, and count 0. */
bool ember_spec_is_of_kernel (const EmberEventSpec *spec);
