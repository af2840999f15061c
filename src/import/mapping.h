/* A file mapped for reading, which may shrink or fail without ending the process.
 *
 * What can no longer be read becomes zeros. Another process can also change the bytes at any time,
 * so whatever is checked first and relied on later must be copied out. */
#pragma once

#include <glib.h>

/* This much past the end of the file may be touched. */
#define EMBER_MAPPING_MARGIN ((gsize) 64 << 10)

typedef struct _EmberFileMapping EmberFileMapping;

/* NULL if the file cannot be mapped, and must be read instead. */
EmberFileMapping *ember_file_mapping_new (int fd, guint64 size);
void ember_file_mapping_free (EmberFileMapping *mapping);

const guint8 *ember_file_mapping_get_bytes (const EmberFileMapping *mapping);
gboolean ember_file_mapping_has_failed (const EmberFileMapping *mapping);

/* Hints, from any thread: a part will soon be needed, or is no longer. @offset is of a page. */
void ember_file_mapping_load (const EmberFileMapping *mapping, gsize offset, gsize size);
void ember_file_mapping_unload (const EmberFileMapping *mapping, gsize offset, gsize size);
