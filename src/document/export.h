/* Exporting from an open document. */
#pragma once

#include "document/document.h"
#include "export/export.h"

/* As ember_export_to_file(), with all metrics where the format holds them. It replaces any file but
 * the document's own. */
gboolean ember_document_export (EmberDocument *document, const EmberExportFormat *format,
                                EmberQuery *query, gboolean no_source, const char *path,
                                GCancellable *cancellable, GError **error);
