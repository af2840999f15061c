/* The tables that are stored as chunks. Private to this module.
 * Loading needs the small tables, and checks every index. */
#pragma once

#include "profile/profile.h"
#include "store/chunks.h"

/* Frames and stacks from the given ids on, and all other rows. */
gboolean ember_bulk_save (EmberChunks *chunks, const EmberProfile *profile,
                          EmberFrameId first_frame, EmberStackId first_stack, GError **error);
/* All frames and stacks, but with @left_out, a chunk's id, only the other rows that follow that. */
gboolean ember_bulk_load (EmberChunks *chunks, EmberProfile *profile, gint64 left_out,
                          GError **error);

/* Points and marks. The two above include them. */
gboolean ember_bulk_save_tracks (EmberChunks *chunks, const EmberProfile *profile, GError **error);
gboolean ember_bulk_load_tracks (EmberChunks *chunks, EmberProfile *profile, GError **error);

/* The names of the tables start with @prefix. Loading sets @names if the file has any, also on
 * failure. */
gboolean ember_bulk_save_names (EmberChunks *chunks, const char *prefix, const EmberNames *names,
                                GError **error);
gboolean ember_bulk_load_names (EmberChunks *chunks, const char *prefix, gboolean is_later_revision,
                                EmberNames **names, GError **error);

gboolean ember_bulk_save_embedded (EmberChunks *chunks, const EmberEmbedded *embedded,
                                   GError **error);
/* Sets profile->embedded, if the file has that. */
gboolean ember_bulk_load_embedded (EmberChunks *chunks, EmberProfile *profile, GError **error);
