/* The bytes of a database, in a file that is whole at every instant. Private to this module.
 *
 * What is written to a growing file waits in memory. A flush first appends the new blocks and a
 * trailer with the changed ones, then changes those in place, then cuts the trailer off. A reader
 * that finds a trailer lays it over the file. docs/capture-format.md specifies it.
 *
 * Functions that can fail return 0 or an errno. One thread at a time uses an EmberPages. */
#pragma once

#include <glib.h>

typedef struct _EmberPages EmberPages;

/* None of these takes @fd, which must outlive the result. */

/* For reading. A recorder's flushes are put off until it is freed. NULL with errno, which is EAGAIN
 * if the file stayed locked. */
EmberPages *ember_pages_new_to_read (int fd);
EmberPages *ember_pages_new_from_bytes (GBytes *bytes);
/* For an empty file that nobody sees before it is finished: writes go straight to it. */
EmberPages *ember_pages_new_to_fill (int fd);
/* For an empty file that will be read, and may be abandoned, while it grows. */
EmberPages *ember_pages_new_to_grow (int fd);
void ember_pages_free (EmberPages *pages);

gboolean ember_pages_are_writable (const EmberPages *pages);
gint64 ember_pages_get_size (const EmberPages *pages);

/* What lies past the end reads as zeros. */
int ember_pages_read (EmberPages *pages, gint64 offset, gsize size, guint8 *bytes);
/* Both in whole pages of SQLite's. A growing file cannot be cut below what has been flushed. */
int ember_pages_write (EmberPages *pages, gint64 offset, gsize size, const guint8 *bytes);
int ember_pages_cut (EmberPages *pages, gint64 size);

/* Brings a growing file up to date; EAGAIN if it is still being read after @patience_ms. After any
 * failure the file is as it was, and nothing is forgotten. */
int ember_pages_flush (EmberPages *pages, guint patience_ms);

/* Has the file system set room aside for the next few flushes. Fails only if it is full. */
int ember_pages_reserve (EmberPages *pages);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberPages, ember_pages_free)
