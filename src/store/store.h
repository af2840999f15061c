/* The capture file. docs/capture-format.md specifies it. */
#pragma once

#include <gio/gio.h>

#include "profile/profile.h"

#define EMBER_STORE_VERSION 1

/* How many bytes from the start of a file ember_store_recognise() wants. */
#define EMBER_STORE_HEAD_SIZE 100

gboolean ember_store_recognise (const guint8 *head, gsize size);

/* A frozen profile, with every index checked; without names if the capture has none yet.
 * Nothing is written to the file or beside it. Messages give the cause, but not the file. */
EmberProfile *ember_store_read (const char *path, GCancellable *cancellable, GError **error);
EmberProfile *ember_store_read_bytes (GBytes *bytes, GCancellable *cancellable, GError **error);

/* Quickly, only the small tables: the duration, properties, processes and so on. Not frozen. */
EmberProfile *ember_store_read_summary (const char *path, GError **error);

/* Writes all of a profile. @path is replaced only once the new file is on disk. */
gboolean ember_store_write (const EmberProfile *profile, const char *path, GError **error);
/* Likewise, into the empty file @fd. */
gboolean ember_store_fill (const EmberProfile *profile, int fd, GError **error);

/* Writes a profile bit by bit while it is being built. The file is whole at every instant. */
typedef struct _EmberStoreWriter EmberStoreWriter;

/* Makes sure that @path can be written, but leaves it alone until the first commit. */
EmberStoreWriter *ember_store_writer_new (const char *path, gboolean overwrite, GError **error);
void ember_store_writer_free (EmberStoreWriter *writer);

/* Writes what is new in @profile, and empties its bulk tables. What does not reach the file is kept
 * for the next commit and for reading back, and for the last commit that counts as success.
 * With @may_put_off more will follow: it does not wait for whoever reads the file, and it fails
 * while the disk still has room for the last. */
gboolean ember_store_writer_commit (EmberStoreWriter *writer, EmberProfile *profile,
                                    gboolean may_put_off, GError **error);

/* The duration of what is in the file. For the thread that commits. */
gint64 ember_store_writer_get_written_ns (const EmberStoreWriter *writer);

/* For when there is no room to write the capture anew: adds what only the finished @profile has,
 * which was made from what was read back. */
gboolean ember_store_writer_conclude (EmberStoreWriter *writer, const EmberProfile *profile,
                                      GError **error);

/* What has been committed. Any thread may call this. */
EmberProfile *ember_store_writer_read_back (EmberStoreWriter *writer, GError **error);
/* Likewise, but of the samples, waits, slices, points and marks only those of as many of the last
 * commits as have at most @most_rows together, and at least of one. See profile/recent.h. */
EmberProfile *ember_store_writer_read_recent (EmberStoreWriter *writer, guint64 most_rows,
                                              GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberStoreWriter, ember_store_writer_free)
