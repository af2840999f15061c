/* The writers behind the table of formats, one file each. Private to this module. */
#pragma once

#include "analysis/call-tree.h"
#include "analysis/rebuild/rebuild.h"
#include "export/export.h"

EmberExportWriter ember_export_write_csv;
EmberExportWriter ember_export_write_firefox;
EmberExportWriter ember_export_write_folded;
EmberExportWriter ember_export_write_pprof;
EmberExportWriter ember_export_write_speedscope;
EmberExportWriter ember_export_write_svg;

/* NULL when cancelled. */
EmberCallTree *ember_export_build_tree (const EmberExport *export, EmberQuery *query);

/* Never NULL. */
const char *ember_export_get_title (const EmberProfile *profile);
/* When the recording began, in nanoseconds since 1970; 0 if that is not known. */
gint64 ember_export_get_date_ns (const EmberProfile *profile);
/* The time between two samples of the CPU that was asked for; 0 if it is not known. */
gint64 ember_export_get_interval_ns (const EmberProfile *profile);

static inline gboolean
ember_export_goes_on (const EmberExport *export, FILE *out)
{
  return !ferror_unlocked (out) && !g_cancellable_is_cancelled (export->cancellable);
}

/* Before the element @place of a list in JSON. */
static inline void
ember_json_separate (FILE *out, gsize place)
{
  if (place > 0)
    putc_unlocked (',', out);
}
