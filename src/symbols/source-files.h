/* Reads the source files that debug information names. Such paths are untrusted: only regular text
 * files are read, and nothing blocks on a pipe or acts on a device. */
#pragma once

#include "profile/embedded.h"

/* What is known of the build that a file is to belong to. */
typedef struct {
  gint64 built_ns;      /* when the binary was last changed, or 0 */
  const guint8 *digest; /* the MD5 that the file had, or NULL */
} EmberSourceBuild;

/* For a capture, which may be shared. The file must be named like source code. It must also be
 * readable by everyone, unless it is the user's own and @is_own_binary. @root_fd is the root of
 * the program's mount namespace, or -1. NULL for every other file. */
EmberSource *ember_source_read_to_embed (const char *path, int root_fd, gboolean is_own_binary,
                                         const EmberSourceBuild *build);

/* Whether @uid is the user's, or that of the user who ran sudo. */
gboolean ember_uid_is_own (guint32 uid);

/* Where else than at its recorded path a file may be. Either list may be NULL. */
typedef struct {
  const char *const *maps;        /* "OLD=NEW": a folder as recorded, and where it is now */
  const char *const *directories; /* each is tried with ever shorter ends of the path */
} EmberSourcePlaces;

/* To be shown here only. After all links the file must be named like source code, or lie within one
 * of the @places. Of several candidates, the first that is not flagged. Sets @found_at. */
EmberSource *ember_source_find (const char *path, const EmberSourcePlaces *places,
                                const EmberSourceBuild *build, char **found_at);

/* The "OLD=NEW" that leads from @recorded to @actual, and from their neighbours likewise. */
char *ember_source_map_between (const char *recorded, const char *actual);
