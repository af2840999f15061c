/* An opened or recorded profile and its file: all that the window and the command line share.
 *
 * Any thread may use a document. Calls that take a GError block, so the window makes them on
 * workers. Error messages are whole sentences that name the file and the cause. */
#pragma once

#include "profile/profile.h"
#include "symbols/symbolizer.h"

typedef struct _EmberDocument EmberDocument;

/* Recognises the format by content; "-" is standard input. Writes and fetches nothing. A capture
 * that was interrupted before it was named gets its names from this machine's files. */
EmberDocument *ember_document_open (const char *path, GCancellable *cancellable, GError **error);
/* @places (optional) serve an import that needs binaries to unwind its stacks. */
EmberDocument *ember_document_open_with (const char *path, const EmberSymbolOptions *places,
                                         GCancellable *cancellable, GError **error);
EmberDocument *ember_document_ref (EmberDocument *document);
void ember_document_unref (EmberDocument *document);

/* Frozen and named. After ember_document_add_symbols() there is a newer one. */
EmberProfile *ember_document_ref_profile (EmberDocument *document);

/* Where it was opened from or last saved; NULL for a recording that has not been saved. */
char *ember_document_dup_path (EmberDocument *document);

/* Whether closing would lose something: a recording never saved, or symbols added since. */
gboolean ember_document_is_unsaved (EmberDocument *document);

/* Writes a capture, replacing @path only once all of it is on disk, and never if it is the file
 * that was imported. */
gboolean ember_document_save_as (EmberDocument *document, const char *path, GError **error);

/* Deletes the working file of a recording that was never saved. Without this it stays on disk. */
void ember_document_discard (EmberDocument *document);

/* Takes the source text out of the profile, for good. Its machine code stays. */
void ember_document_withhold_source (EmberDocument *document);

/* Names the profile again with more places to look, and adds to what it carries of its hot
 * functions. @n_improved (optional) gets the number of modules that have better names now; with
 * none, the profile stays as it was. */
gboolean ember_document_add_symbols (EmberDocument *document, const EmberSymbolOptions *options,
                                     EmberSymbolProgress progress, gpointer data, guint *n_improved,
                                     GCancellable *cancellable, GError **error);

/* The files on this machine whose source or machine code a capture would now carry, though the
 * document's own file does not. That file chose them and may be a stranger's, so show these before
 * sharing. For g_strfreev(); empty for a recording that has not been saved. */
GStrv ember_document_list_copied_files (EmberDocument *document, gboolean no_source);

/* By module: whether @after knows more of it than @before, which are names of the one @profile.
 * Free it with g_free(). */
guint8 *ember_find_improved_modules (const EmberProfile *profile, const EmberNames *before,
                                     const EmberNames *after);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberDocument, ember_document_unref)
