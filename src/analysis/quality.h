/* How far the figures of a query can be trusted, and what would improve them. */
#pragma once

#include "analysis/call-tree.h"
#include "analysis/samples.h"

typedef enum {
  EMBER_FLAW_INCOMPLETE, /* the recording was interrupted, or is still under way */
  EMBER_FLAW_LOST,
  EMBER_FLAW_THROTTLED,
  EMBER_FLAW_NO_STACK,     /* of waits; subject: an EmberNoStack */
  EMBER_FLAW_CUT,          /* subject: an EmberCut */
  EMBER_FLAW_OUT_OF_FOCUS, /* cut stacks that a focus leaves out, though it may be their caller */
  EMBER_FLAW_UNNAMED, /* subject: an EmberModuleId; profile->names->naming has its EmberNaming */
} EmberFlawKind;

/* The texts are whole, translated sentences. They are plain text, and may hold a module's name. */
typedef struct {
  EmberFlawKind kind;
  guint32 subject;
  guint64 weight; /* of the samples that are cut, or have an unnamed frame of the module; or 0 */
  guint64 self;   /* the part of that in the unnamed functions themselves */
  char *summary;  /* "Stacks are truncated in 1.2% of the cost (31 samples)." */
  const char *cause;
  const char *remedy;
} EmberFlaw;

/* Never changes, and any thread may read it. */
typedef struct {
  EmberSum all;      /* the samples that pass the query */
  EmberSum complete; /* those whose stacks reach their root */
  EmberSum truncated;
  EmberSum cuts[EMBER_N_CUTS]; /* the same, by cause */
  EmberSum stackless;          /* waits that are neither complete nor truncated */
  EmberSum no_stacks[EMBER_N_NO_STACKS];
  gboolean has_waits;  /* so counts are not of samples alone */
  gboolean is_of_heap; /* so counts are of rows, which mean nothing to people */

  /* A frame counts once for each sample that has it after the transforms. */
  guint64 n_frames;
  guint64 n_named_frames;

  guint64 n_lost; /* in the whole recording */
  /* Another tool made the stacks: "complete" ones are only not known to be cut, and samples may
   * have been lost without a trace. */
  gboolean is_second_hand;
  gboolean has_no_callers; /* only the sampled functions were recorded */

  EmberFlaw *flaws; /* in the order of their kinds, then heaviest first: by self, then by weight */
  guint n_flaws;
} EmberQuality;

/* One pass over the samples of the tree's query, one over the stacks and one over the nodes. The
 * recorder's own remarks are not repeated here: they are in profile->warnings. */
EmberQuality *ember_quality_new (const EmberCallTree *tree);
EmberQuality *ember_quality_ref (EmberQuality *quality);
void ember_quality_unref (EmberQuality *quality);

/* Of the cut stacks that pass the filters of @tree but not its transforms, where one is a focus. */
guint64 ember_weigh_cuts_out_of_focus (const EmberCallTree *tree);

/* "99.8% of stacks complete · 97.1% of frames named · no samples lost" */
char *ember_quality_to_string (const EmberQuality *quality);

/* The weight of the waits that should have a stack, and have none. */
guint64 ember_quality_get_lacking (const EmberQuality *quality);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberQuality, ember_quality_unref)
