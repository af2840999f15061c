/* A function's source and its instructions side by side, and linked: choosing a line marks its
 * instructions, and the reverse.
 *
 * Signal: "changed", when the file on show or the mode has. */
#pragma once

#include <adwaita.h>

#include "ui/source/code-page.h"

typedef enum {
  EMBER_LISTING_SOURCE = 1 << 0,
  EMBER_LISTING_ASSEMBLY = 1 << 1,
  EMBER_LISTING_BOTH = EMBER_LISTING_SOURCE | EMBER_LISTING_ASSEMBLY,
} EmberListingMode;

#define EMBER_TYPE_LISTINGS (ember_listings_get_type ())
G_DECLARE_FINAL_TYPE (EmberListings, ember_listings, EMBER, LISTINGS, AdwBin)

/* Takes @pages. Another function opens at its hottest line; the same one stays where it is. */
void ember_listings_show (EmberListings *self, EmberCodePages *pages);
/* Words in place of any code. */
void ember_listings_show_notice (EmberListings *self, const char *title, const char *reason);

/* Each may be NULL. */
const EmberAnnotation *ember_listings_get_annotation (EmberListings *self);
const EmberAnnotatedFile *ember_listings_get_file (EmberListings *self);

/* A @line of 0 is the hottest. Does nothing unless @path is one of the annotation's files. */
void ember_listings_go_to_line (EmberListings *self, const char *path, guint32 line);

/* What is on show, which for a function without lines is its assembly until the user says not. */
EmberListingMode ember_listings_get_mode (EmberListings *self);
void ember_listings_set_mode (EmberListings *self, EmberListingMode mode);

/* To the jump that was last followed. */
void ember_listings_go_back (EmberListings *self);
