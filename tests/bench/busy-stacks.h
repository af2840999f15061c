/* Makes up programs and the stacks that they are sampled in, much as real ones come: a few stacks
 * are most of the samples, new ones keep arriving, and names are long and start alike. */
#pragma once

#include "profile/profile.h"

typedef struct _BusyStacks BusyStacks;

/* The places where a thread blocks. */
typedef enum {
  BUSY_LOCK,
  BUSY_CONDITION,
  BUSY_POLL,
  BUSY_DISK,
  BUSY_N_BLOCKS
} BusyBlock;

/* Adds modules and frames to @profile, in proportion to the @n_stacks that are planned. */
BusyStacks *busy_stacks_new (EmberProfile *profile, const char *const *programs, guint n_programs,
                             guint32 n_stacks, GRand *rand);
void busy_stacks_free (BusyStacks *self);

EmberNames *busy_stacks_get_names (BusyStacks *self);

/* @progress goes from 0 to 1 over the recording. */
EmberStackId busy_stacks_sample (BusyStacks *self, guint program, double progress);
EmberStackId busy_stacks_block (BusyStacks *self, guint program, BusyBlock block);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (BusyStacks, busy_stacks_free)
