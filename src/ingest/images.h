/* The files that processes have mapped, each opened once however many map it. */
#pragma once

#include "ingest/ingest.h"
#include "unwind/unwind.h"

typedef struct _EmberImage EmberImage;
struct _EmberImage {
  char *path;
  char *build_id;          /* or NULL */
  EmberBinary *binary;     /* NULL while it cannot be opened */
  EmberUnwindTable *table; /* likewise, and while nothing maps it */
  EmberModuleId module;    /* EMBER_NONE until a sample hits it */
  EmberPerfMap *unopened;  /* its first mapping, until ember_images_open() */
  EmberImage *original;    /* if it turned out to be the same build as that one */
  gint64 intact_us;        /* when its file was last seen to be the same */
  gboolean is_touched;
};

typedef struct _EmberImages EmberImages;

EmberImages *ember_images_new (EmberProfile *profile, gboolean is_lazy, const EmberIngestHost *host,
                               gpointer data);
void ember_images_free (EmberImages *images);

/* Whether a mapping with this path holds code that was made at run time. */
gboolean ember_images_is_anonymous (const char *path);

/* Unless @images is lazy, opens the file at once: by the time of its first sample it may be gone.
 * Touches the image. */
EmberImage *ember_images_get (EmberImages *images, gint32 pid, const EmberPerfMap *map);

/* Catches up on what laziness left undone. Returns the image that is to stand for @image. */
EmberImage *ember_images_open (EmberImages *images, EmberImage *image, gint32 pid);

/* It is in use. @image may be NULL. */
void ember_images_touch (EmberImage *image);

/* Lets go of each image that has not been touched since the last call. Of one that is a module only
 * the unwind table goes, and comes back when it is mapped again. Not for lazy @images. */
void ember_images_forget (EmberImages *images);

/* Adds it to the profile at the first call. */
EmberModuleId ember_images_get_module (EmberImages *images, EmberImage *image, gint32 pid);
