/* Writes what passes a query in the formats of other tools. */
#pragma once

#include <stdio.h>

#include "analysis/call-tree.h"

/* Fails only when cancelled. It may stop early once ferror (@out), which is the caller's to check.
 */
typedef gboolean EmberExportWriter (EmberAnalyzer *analyzer, EmberQuery *query, FILE *out,
                                    GCancellable *cancellable, GError **error);

typedef struct {
  const char *name;
  EmberExportWriter *write;
} EmberExportFormat;

/* Ends with a row whose name is NULL. */
const EmberExportFormat *ember_export_get_formats (void);
const EmberExportFormat *ember_export_find_format (const char *name); /* or NULL */

/* Makes or replaces @path only once all of it is on disk. An existing file is G_IO_ERROR_EXISTS
 * unless @overwrite. A pipe or a device is simply written to. */
gboolean ember_export_to_file (const EmberExportFormat *format, EmberAnalyzer *analyzer,
                               EmberQuery *query, const char *path, gboolean overwrite,
                               GCancellable *cancellable, GError **error);
