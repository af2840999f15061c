/* When a recording is done with a thread or a process, and keeps nothing of it but its row. */
#pragma once

#include <glib.h>

/* A thread runs on in the kernel after its exit record: it is sampled, and wakes its parent. */
#define EMBER_AFTERLIFE_NS ((gint64) 5 * 1000 * 1000 * 1000)

/* Whether a row with this end will not change any more, once the recording has reached @time_ns. */
static inline gboolean
ember_is_long_gone (gint64 end_ns, gint64 time_ns)
{
  return end_ns < time_ns - EMBER_AFTERLIFE_NS;
}
