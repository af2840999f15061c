#include "events/spec.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "events/tracefs.h"
#include "events/wire.h"

#define MAX_PRECISE 3U

static bool
has_prefix (const char *text, const char *prefix)
{
  return strncmp (text, prefix, strlen (prefix)) == 0;
}

bool
ember_spec_refuses_pmu (const char *name)
{
  /* The configs of the first are pointers and addresses; the rest write traces to an AUX area. */
  static const char *const prefixes[] = { "kprobe",    "uprobe", "breakpoint", "intel_pt",
                                          "intel_bts", "cs_etm", "arm_spe",    "hisi_ptt" };

  for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++)
    if (has_prefix (name, prefixes[i]))
      return true;
  return false;
}

static bool
has_type (DIR *pmus, const char *name, uint32_t type)
{
  char path[NAME_MAX + sizeof "/type"];
  char text[16] = "";

  snprintf (path, sizeof path, "%s/type", name);
  int fd = openat (dirfd (pmus), path, O_RDONLY | O_CLOEXEC);
  if (fd < 0)
    return false;
  bool known = read (fd, text, sizeof text - 1) > 0;
  close (fd);
  return known && strtoul (text, NULL, 10) == type;
}

/* Types beyond the fixed ones are given out at boot, so only the name tells what one is. */
static int
look_up_pmu (uint32_t type, char name[NAME_MAX + 1])
{
  DIR *pmus = opendir ("/sys/bus/event_source/devices");
  int error = ENOENT;

  if (pmus == NULL)
    return ENOENT;
  for (const struct dirent *entry; error != 0 && (entry = readdir (pmus)) != NULL;) {
    if (has_type (pmus, entry->d_name, type)) {
      snprintf (name, NAME_MAX + 1, "%s", entry->d_name);
      error = 0;
    }
  }
  closedir (pmus);
  return error;
}

static int
check_pmu (uint32_t type)
{
  char name[NAME_MAX + 1];
  int error = look_up_pmu (type, name);

  return error == 0 && ember_spec_refuses_pmu (name) ? EOPNOTSUPP : error;
}

static int
resolve (const EmberEventSpec *spec, uint64_t *config)
{
  uint32_t core_type = (uint32_t) (spec->config >> PERF_PMU_TYPE_SHIFT);

  *config = spec->config;
  switch (spec->type) {
  case PERF_TYPE_HARDWARE:
  case PERF_TYPE_HW_CACHE:
    return core_type == 0 ? 0 : check_pmu (core_type);
  case PERF_TYPE_SOFTWARE:
    if (spec->config == PERF_COUNT_SW_BPF_OUTPUT)
      return EOPNOTSUPP;
    return spec->config < PERF_COUNT_SW_MAX ? 0 : EINVAL;
  case PERF_TYPE_TRACEPOINT:
    if (!ember_tracefs_is_name (spec->tracepoint))
      return EINVAL;
    /* This would patch every function of the kernel, for everyone. */
    if (has_prefix (spec->tracepoint, "ftrace:"))
      return EOPNOTSUPP;
    return ember_tracefs_read_id (ember_tracefs_get (), spec->tracepoint, config);
  case PERF_TYPE_RAW:
    return 0;
  case PERF_TYPE_BREAKPOINT:
    return EOPNOTSUPP;
  default:
    return check_pmu (spec->type);
  }
}

int
ember_spec_apply (const EmberEventSpec *spec, struct perf_event_attr *attr)
{
  uint64_t config;

  if ((spec->flags & ~EMBER_SPEC_ALL_FLAGS) != 0 || spec->precise > MAX_PRECISE ||
      spec->period > INT64_MAX || spec->frequency_hz > EMBER_WIRE_MAX_FREQUENCY_HZ ||
      (spec->period != 0 && spec->frequency_hz != 0))
    return EINVAL;

  int error = resolve (spec, &config);
  if (error != 0)
    return error;

  attr->type = spec->type;
  attr->config = config;
  attr->config1 = spec->config1;
  attr->config2 = spec->config2;
  attr->exclude_user = (spec->flags & EMBER_SPEC_NO_USER) != 0;
  attr->exclude_kernel = (spec->flags & EMBER_SPEC_NO_KERNEL) != 0;
  attr->exclude_hv = (spec->flags & EMBER_SPEC_NO_HYPERVISOR) != 0;
  attr->exclude_host = (spec->flags & EMBER_SPEC_NO_HOST) != 0;
  attr->exclude_guest = (spec->flags & EMBER_SPEC_NO_GUEST) != 0;
  attr->precise_ip = spec->precise & MAX_PRECISE;
  return 0;
}

bool
ember_spec_counts_wakees (const EmberEventSpec *spec)
{
  return spec->type == PERF_TYPE_TRACEPOINT &&
         (has_prefix (spec->tracepoint, EMBER_WAKING_TRACEPOINT) ||
          has_prefix (spec->tracepoint, "sched:sched_wakeup"));
}

bool
ember_spec_reaches_others (const EmberEventSpec *spec)
{
#ifdef __x86_64__
  const uint64_t any_thread = UINT64_C (1) << 21;
  char name[NAME_MAX + 1];

  if ((spec->config & any_thread) == 0)
    return false;
  return spec->type == PERF_TYPE_RAW ||
         (spec->type >= PERF_TYPE_MAX && look_up_pmu (spec->type, name) == 0 &&
          has_prefix (name, "cpu"));
#else
  return false;
#endif
}

/* Today those are sched_wak* and sched_stat_*. The harmless ones are listed, for tomorrow's. */
bool
ember_spec_samples_others (const EmberEventSpec *spec)
{
  return spec->type == PERF_TYPE_TRACEPOINT && has_prefix (spec->tracepoint, "sched:") &&
         !has_prefix (spec->tracepoint, "sched:sched_switch") &&
         !has_prefix (spec->tracepoint, "sched:sched_process_") &&
         !has_prefix (spec->tracepoint, "sched:sched_migrate_task");
}

bool
ember_spec_is_of_kernel (const EmberEventSpec *spec)
{
  return spec->type == PERF_TYPE_TRACEPOINT ||
         (spec->type == PERF_TYPE_SOFTWARE && (spec->config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
                                               spec->config == PERF_COUNT_SW_CPU_MIGRATIONS ||
                                               spec->config == PERF_COUNT_SW_CGROUP_SWITCHES));
}
