/* Adds symbols to a document in the background, and shows how far that has got.
 *
 * Signal: "finished" (gboolean improved, const char *message), unless it was cancelled. The message
 * is for the user, and NULL where a search that they did not ask for found nothing. */
#pragma once

#include <gtk/gtk.h>

#include "document/document.h"

#define EMBER_TYPE_SYMBOL_JOB (ember_symbol_job_get_type ())
G_DECLARE_FINAL_TYPE (EmberSymbolJob, ember_symbol_job, EMBER, SYMBOL_JOB, GtkBox)

typedef enum {
  EMBER_SYMBOLS_FROM_FOLDER,
  EMBER_SYMBOLS_FROM_SYSROOT,
  EMBER_SYMBOLS_FROM_SERVERS,
  EMBER_SYMBOLS_FROM_SERVERS_UNASKED,
} EmberSymbolSource;

/* Takes the place of the search under way. @path is NULL for the servers. */
void ember_symbol_job_start (EmberSymbolJob *self, EmberDocument *document,
                             EmberSymbolSource source, const char *path);
void ember_symbol_job_cancel (EmberSymbolJob *self);
