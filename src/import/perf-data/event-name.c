/* Old files and old pipes do not name their events, so perf spells them from their attrs. */
#include "import/perf-data/event-name.h"

#include <linux/hw_breakpoint.h>

#include "import/perf-data/tracepoints.h"

#define PICK(names, index, otherwise) \
  ((index) < G_N_ELEMENTS (names) ? (names)[index] : (otherwise))

static void
append_cache_event (GString *name, guint64 config)
{
  static const char *const caches[] = { "L1-dcache", "L1-icache", "LLC", "dTLB",
                                        "iTLB",      "branch",    "node" };
  static const char *const accesses[] = { "loads", "stores", "prefetches" };
  static const char *const misses[] = { "load-misses", "store-misses", "prefetch-misses" };
  guint8 cache = (guint8) config, operation = (guint8) (config >> 8);

  g_string_append_printf (name, "%s-%s", PICK (caches, cache, "unknown-cache"),
                          (guint8) (config >> 16) == PERF_COUNT_HW_CACHE_RESULT_MISS
                              ? PICK (misses, operation, "misses")
                              : PICK (accesses, operation, "accesses"));
}

static void
append_event (GString *name, const struct perf_event_attr *attr)
{
  static const char *const hardware[] = {
    "cycles",
    "instructions",
    "cache-references",
    "cache-misses",
    "branches",
    "branch-misses",
    "bus-cycles",
    "stalled-cycles-frontend",
    "stalled-cycles-backend",
    "ref-cycles",
  };
  static const char *const software[] = {
    "cpu-clock",        "task-clock",   "page-faults",  "context-switches",
    "cpu-migrations",   "minor-faults", "major-faults", "alignment-faults",
    "emulation-faults", "dummy",        "bpf-output",   "cgroup-switches",
  };

  switch (attr->type) {
  case PERF_TYPE_HARDWARE:
    /* The upper half says which kind of core. */
    g_string_append (name, PICK (hardware, (guint32) attr->config, "unknown-hardware"));
    break;
  case PERF_TYPE_SOFTWARE:
    g_string_append (name, PICK (software, attr->config, "unknown-software"));
    break;
  case PERF_TYPE_HW_CACHE:
    append_cache_event (name, attr->config);
    break;
  case PERF_TYPE_RAW:
    g_string_append_printf (name, "raw 0x%llx", attr->config);
    break;
  case PERF_TYPE_BREAKPOINT:
    g_string_append_printf (name, "mem:0x%llx:%s%s%s", attr->bp_addr,
                            (attr->bp_type & HW_BREAKPOINT_R) != 0 ? "r" : "",
                            (attr->bp_type & HW_BREAKPOINT_W) != 0 ? "w" : "",
                            (attr->bp_type & HW_BREAKPOINT_X) != 0 ? "x" : "");
    break;
  default:
    g_string_append_printf (name, "type=%u,config=0x%llx", attr->type, attr->config);
    break;
  }
}

static void
append_modifiers (GString *name, const struct perf_event_attr *attr)
{
  gboolean is_partial = attr->exclude_kernel || attr->exclude_user || attr->exclude_hv;
  gsize length = name->len;

  if (is_partial)
    g_string_append_printf (name, "%s%s%s", attr->exclude_kernel ? "" : "k",
                            attr->exclude_user ? "" : "u", attr->exclude_hv ? "" : "h");
  g_string_append_len (name, "ppp", (gssize) attr->precise_ip);

  /* Guests are left out without saying, unless there are other modifiers. */
  if (attr->exclude_host || attr->exclude_guest == (is_partial || attr->precise_ip > 0))
    g_string_append_printf (name, "%s%s", attr->exclude_host ? "" : "H",
                            attr->exclude_guest ? "" : "G");
  if (name->len > length)
    g_string_insert_c (name, (gssize) length, ':');
}

char *
ember_perf_event_dup_name (const EmberPerfHeader *header, const EmberPerfEvent *event)
{
  const struct perf_event_attr *attr = &event->attr;

  if (event->name != NULL)
    return g_utf8_make_valid (event->name, -1);
  if (attr->type == PERF_TYPE_TRACEPOINT) {
    const EmberTracepoint *tracepoint = g_hash_table_lookup (header->tracepoints, &attr->config);
    return tracepoint != NULL ? g_utf8_make_valid (tracepoint->name, -1)
                              : g_strdup_printf ("tracepoint %llu", attr->config);
  }

  GString *name = g_string_new (NULL);
  append_event (name, attr);
  append_modifiers (name, attr);
  return g_string_free (name, FALSE);
}
