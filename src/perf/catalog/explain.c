#include <errno.h>
#include <glib/gi18n.h>

#include "perf/catalog/events.h"
#include "perf/catalog/pmus.h"

static gboolean
means_unsupported (int code)
{
  return code == ENOENT || code == ENODEV || code == ENXIO || code == EOPNOTSUPP ||
         code == EINVAL || code == ENOSYS;
}

const char *
ember_event_name_failure (int code)
{
  if (means_unsupported (code))
    return _ ("not supported");
  if (code == EACCES || code == EPERM)
    return _ ("forbidden");
  return code == EBUSY || code == ENOSPC ? _ ("busy") : g_strerror (code);
}

static gboolean
lacks_pmu (const EmberEvent *event)
{
  g_autoptr (GPtrArray) pmus = ember_pmus_read (EMBER_PMU_FOLDER);

  return event->is_hardware && event->spec.type < PERF_TYPE_MAX &&
         ember_pmus_count_cores (pmus) == 0;
}

static const char *
explain_unsupported (const EmberEvent *event, int code)
{
  if (code == ENOSYS)
    return _ ("This kernel was built without perf events.");
  if (event->spec.type == PERF_TYPE_TRACEPOINT)
    return code == ENOENT ? _ ("This kernel has no such tracepoint. As root, “emberline events” "
                               "lists those that it has.")
           : code == ENODEV ? _ ("This kernel was built without tracepoints.")
                            : _ ("This tracepoint cannot be used as a perf event.");
  if (lacks_pmu (event))
    return _ ("This machine has no hardware counters (PMU); a virtual machine has them only if its "
              "host passes them on. Software events such as page-faults work without.");
  if (event->is_cpu_wide && code == EINVAL)
    return _ ("It belongs to a whole package or device, and can only be counted for whole CPUs, as "
              "by “emberline stat -a”.");
  if (event->spec.precise > 0)
    return _ ("The CPU lacks it, or cannot place it so precisely. Try it with fewer of :p.");
  if (code == EINVAL && event->group != 0)
    return _ ("The CPU lacks it, or its group needs more counters than the CPU has. Try it outside "
              "the braces.");
  if (event->spec.type >= PERF_TYPE_MAX && (code == EINVAL || code == EOPNOTSUPP))
    return _ ("Its PMU refuses these settings. Many cannot sample, nor tell user code from the "
              "kernel’s: try it in “emberline stat”, without modifiers.");
  if (code == EOPNOTSUPP)
    return _ ("The PMU cannot sample it, or not with these modifiers. Try it in “emberline stat”.");
  return event->is_hardware
             ? _ ("This CPU does not have it. “emberline events” lists what it has.")
             : _ ("This kernel does not have it. “emberline events” lists what it has.");
}

char *
ember_event_explain (const EmberEvent *event, int code)
{
  if (means_unsupported (code))
    return g_strdup_printf (_ ("“%s” is not supported. %s"), event->name,
                            explain_unsupported (event, code));
  switch (code) {
  case EACCES:
  case EPERM:
    return g_strdup_printf (
        event->spec.type == PERF_TYPE_TRACEPOINT
            ? _ ("“%s” is forbidden: only root can look up a tracepoint. Authorise Emberline’s "
                 "helper, or run as root.")
            : _ ("“%s” is forbidden: it takes the right to observe the kernel or other programs. "
                 "Authorise Emberline’s helper, or run as root; “emberline doctor” says more."),
        event->name);
  case EBUSY:
  case ENOSPC:
    return g_strdup_printf (
        _ ("“%s” is busy: something else holds the counters that it needs. Stop "
           "other profilers, or turn off kernel.nmi_watchdog."),
        event->name);
  case EMFILE:
  case ENFILE:
    return g_strdup_printf (_ ("“%s” could not be opened: too many files are open. Choose fewer "
                               "events, or raise the limit with “ulimit -n”."),
                            event->name);
  default:
    return g_strdup_printf (_ ("“%s” could not be opened: %s."), event->name, g_strerror (code));
  }
}
