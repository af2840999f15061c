/* A profile that is being put together from parts of others. Private to this folder. */
#pragma once

#include "profile/pair-index.h"
#include "profile/profile.h"

typedef struct {
  EmberProfile *profile;

  /* Drafts, because a table of names must know the number of modules when it is made. */
  EmberNames *names;
  EmberNames *code_names;
  GArray *code;        /* EmberCode, with borrowed bytes and notes of its own in @code_names */
  GHashTable *sources; /* by path: an EmberSource, or NULL where parts disagree about the text */
  gboolean has_embedded;
  gboolean source_withheld;

  GByteArray *naming; /* by module */
  GHashTable *modules;
  GHashTable *tracks;
  GHashTable *mark_kinds;
  EmberPairIndex locations, chains, frames;
} EmberBuilder;

void ember_builder_init (EmberBuilder *builder);
void ember_builder_clear (EmberBuilder *builder);

/* These give the same id for the same thing. For modules that is the same build. */
EmberModuleId ember_builder_add_module (EmberBuilder *builder, const EmberProfile *from,
                                        EmberModuleId module);
/* One offset makes several frames where its chains differ: a transform has taken an inlined call
 * out of some stacks, or the offsets of two imports mean different things. */
EmberFrameId ember_builder_add_frame (EmberBuilder *builder, EmberFrame frame,
                                      const EmberLocation *chain, guint32 length);
EmberTrackId ember_builder_add_track (EmberBuilder *builder, const EmberTrack *track);
EmberMarkKindId ember_builder_add_mark_kind (EmberBuilder *builder, const EmberMarkKind *kind);

void ember_builder_add_source (EmberBuilder *builder, EmberSource *source);

/* The frozen, named profile. Once. */
EmberProfile *ember_builder_finish (EmberBuilder *builder);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (EmberBuilder, ember_builder_clear)
