/* The executable mappings of one process. */
#pragma once

#include "ingest/images.h"

typedef struct {
  EmberCodeRange range; /* first, so that the unwinder's frames lead back here */
  EmberImage *image;    /* NULL for anonymous code */
  gboolean in_doubt;    /* what is mapped here is not known: it is never found */
} EmberMapping;

/* A GArray of EmberMapping: ascending, and without overlaps. */
GArray *ember_address_space_new (void);

/* The kernel reports no unmapping: a new mapping simply replaces whatever it overlaps. */
void ember_address_space_add (GArray *space, const EmberMapping *mapping);

/* Valid until the next change. */
const EmberMapping *ember_address_space_find (const GArray *space, guint64 address);

/* Whether other code is mapped anywhere in its range. */
gboolean ember_address_space_contradicts (const GArray *space, const EmberMapping *mapping);
