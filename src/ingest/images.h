/* The files that processes have mapped, each opened once however many map it. */
#pragma once

#include "ingest/ingest.h"
#include "unwind/unwind.h"

typedef struct {
  char *path;
  char *build_id;          /* or NULL */
  EmberBinary *binary;     /* NULL while it cannot be opened */
  EmberUnwindTable *table; /* likewise */
  EmberModuleId module;    /* EMBER_NONE until a sample hits it */
} EmberImage;

typedef struct _EmberImages EmberImages;

EmberImages *ember_images_new (EmberProfile *profile, const EmberIngestHost *host, gpointer data);
void ember_images_free (EmberImages *images);

/* Whether a mapping with this path holds code that was made at run time. */
gboolean ember_images_is_anonymous (const char *path);

/* Opens the file at once: by the time of its first sample it may be gone.
 * The image lives as long as @images. */
EmberImage *ember_images_get (EmberImages *images, gint32 pid, const EmberPerfMap *map);

/* Adds it to the profile at the first call. */
EmberModuleId ember_images_get_module (EmberImages *images, EmberImage *image, gint32 pid);
