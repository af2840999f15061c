/* How much a file may hold, whatever its format. Past any of these it is refused, with a message
 * that names the limit. docs/limits.md lists them for users. */
#pragma once

#include <gio/gio.h>

#include "profile/profile.h"

#define EMBER_MAX_DEPTH 1000000 /* calls in a stack, inlined ones too */
#define EMBER_MAX_NAME_BYTES ((gsize) 1 << 20)
#define EMBER_MAX_STACK_BYTES ((gsize) 1 << 30) /* the names of one stack's calls together */
#define EMBER_MAX_LINE_BYTES ((gsize) 64 << 20)
#define EMBER_MAX_RECORD_BYTES ((gsize) 256 << 20)
#define EMBER_MAX_CELL_BYTES ((gsize) 16 << 20)       /* of a capture: a command line, say */
#define EMBER_MAX_SYMBOL_LIST_BYTES ((gsize) 1 << 30) /* that a Sysprof capture carries */
#define EMBER_MAX_LABELS 1024                         /* of a sample in pprof */

/* Rows: of samples and the like; of modules, threads and the like; and of the tables that are
 * searched from end to end, such as metrics. */
#define EMBER_MAX_BULK_ROWS G_MAXINT32
#define EMBER_MAX_ROWS (1U << 24)
#define EMBER_MAX_FEW_ROWS (1U << 12)

/* Decompression. Beyond what is free, a file may grow to so many times its own size. */
#define EMBER_FREE_EXPANSION_BYTES ((guint64) 64 << 20)
#define EMBER_MAX_EXPANSION 10000
#define EMBER_MAX_EXPANDED_BYTES ((guint64) 256 << 30)
#define EMBER_MAX_WINDOW_LOG 28 /* zstd's */
#define EMBER_MAX_STREAMED_CAPTURE_BYTES ((gsize) G_MAXINT32)

typedef enum {
  EMBER_LIMIT_DEPTH,
  EMBER_LIMIT_NAME,
  EMBER_LIMIT_STACK_BYTES,
  EMBER_LIMIT_LINE,
  EMBER_LIMIT_RECORD,
  EMBER_LIMIT_CELL,
  EMBER_LIMIT_SYMBOL_LIST,
  EMBER_LIMIT_LABELS,
  EMBER_LIMIT_WEIGHTS,
  EMBER_LIMIT_EVENTS,
  EMBER_LIMIT_EXPANSION,
  EMBER_LIMIT_EXPANDED,
  EMBER_LIMIT_WINDOW,
  EMBER_LIMIT_STREAMED_CAPTURE,
  EMBER_N_LIMITS
} EmberLimit;

/* The cause of a refusal, as a translated clause that lasts for ever: "a name is longer than the
 * limit of 1 MiB". */
const char *ember_limit_explain (EmberLimit limit);
const char *ember_limit_explain_rows (const char *table, guint32 max_rows);
/* Sets @error to such a @cause, where there is no place in the file to give. Returns FALSE. */
gboolean ember_limit_fail (const char *cause, GError **error);

/* What the reading of one file may take: half of the machine's memory, or a quarter of what the
 * process's limits leave of it. The rest is for tables while they grow, and for analysis. */
typedef struct {
  guint64 allowed_bytes;
  guint64 start_bytes;
  guint64 claimed_bytes;
  guint64 work_bytes;
  guint64 next_look; /* in work_bytes */
} EmberBudget;

/* All zeros is a budget too, which looks at the machine only once it has to. These return the cause
 * of a refusal, or NULL. */

/* Before @bytes are allocated. */
const char *ember_budget_claim (EmberBudget *budget, guint64 bytes);
/* Where nobody can say in advance: @bytes more of a file have been worked on, so now and then this
 * looks at how much the process has grown. */
const char *ember_budget_watch (EmberBudget *budget, guint64 bytes);

/* For @packed_bytes of a file that have become @expanded_bytes. */
const char *ember_limit_check_expansion (guint64 packed_bytes, guint64 expanded_bytes);

/* Holds a whole profile, whose indices are sound, to the limits on tables, names and stacks. */
gboolean ember_profile_check_limits (const EmberProfile *profile, GError **error);
