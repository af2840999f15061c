#include "perf/catalog/tracepoints.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "events/tracefs.h"

/* The kernel describes none, so these are the ones that a profiler's user asks for most. */
static const struct {
  const char *name;
  const char *description;
} known[] = {
  { "block:block_rq_complete", N_ ("A disk finished a request") },
  { "block:block_rq_issue", N_ ("A request was sent to a disk") },
  { "exceptions:page_fault_user", N_ ("A page fault in a program’s own code") },
  { "kmem:kmalloc", N_ ("The kernel allocated memory") },
  { "kmem:mm_page_alloc", N_ ("The kernel allocated pages") },
  { "lock:contention_begin", N_ ("A thread began to wait for a lock in the kernel") },
  { "net:net_dev_xmit", N_ ("A network packet was sent") },
  { "net:netif_receive_skb", N_ ("A network packet was received") },
  { "raw_syscalls:sys_enter", N_ ("Any system call began") },
  { "raw_syscalls:sys_exit", N_ ("Any system call returned") },
  { "sched:sched_migrate_task", N_ ("A thread moved to another CPU") },
  { "sched:sched_process_exec", N_ ("A process started another program") },
  { "sched:sched_process_exit", N_ ("A thread ended") },
  { "sched:sched_process_fork", N_ ("A thread or process was started") },
  { "sched:sched_switch", N_ ("A CPU switched to another thread") },
  { "sched:sched_waking", N_ ("A thread was woken") },
  { "signal:signal_deliver", N_ ("A signal was delivered") },
  { "tcp:tcp_retransmit_skb", N_ ("A TCP segment was sent again") },
};

static char *
describe (const char *name)
{
  static const char entry[] = "syscalls:sys_enter_", leave[] = "syscalls:sys_exit_";

  if (g_str_has_prefix (name, entry))
    return g_strdup_printf (_ ("The system call %s began"), name + strlen (entry));
  if (g_str_has_prefix (name, leave))
    return g_strdup_printf (_ ("The system call %s returned"), name + strlen (leave));
  for (gsize i = 0; i < G_N_ELEMENTS (known); i++)
    if (g_str_equal (name, known[i].name))
      return g_strdup (_ (known[i].description));
  return g_strdup ("");
}

static int
compare_entries (gconstpointer a, gconstpointer b)
{
  return strcmp ((*(EmberEventEntry *const *) a)->name, (*(EmberEventEntry *const *) b)->name);
}

int
ember_tracepoints_list (GPtrArray *entries)
{
  int tracefs = ember_tracefs_get ();
  if (tracefs < 0)
    return -tracefs;

  int fd = openat (tracefs, "available_events", O_RDONLY | O_CLOEXEC);
  if (fd < 0)
    return errno;
  FILE *stream = fdopen (fd, "r");
  if (stream == NULL) {
    close (fd);
    return ENOMEM;
  }

  GPtrArray *found = ember_event_entries_new ();
  for (char line[512]; fgets (line, sizeof line, stream) != NULL;)
    if (ember_tracefs_is_name (g_strchomp (line)))
      ember_event_entries_add (found, EMBER_EVENT_KIND_TRACEPOINT, g_strdup (line),
                               describe (line));
  fclose (stream);
  g_ptr_array_sort (found, compare_entries);
  g_ptr_array_extend_and_steal (entries, found);
  return 0;
}

void
ember_tracepoints_list_common (GPtrArray *entries)
{
  for (gsize i = 0; i < G_N_ELEMENTS (known); i++)
    ember_event_entries_add (entries, EMBER_EVENT_KIND_TRACEPOINT, g_strdup (known[i].name),
                             describe (known[i].name));
}
