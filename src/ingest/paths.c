#include "ingest/paths.h"

#include "profile/pair-index.h"

/* Two independent halves, of which the index keeps 64 and 32 bits. Among a billion stacks, the
 * chance that any two share those is one in 10^11. */
typedef struct {
  guint64 wide;
  guint64 narrow;
} Digest;

struct _EmberPaths {
  EmberProfile *profile;
  EmberPairIndex index;
  Digest seed;     /* random, so that no input can be made to collide */
  Digest *digests; /* of each prefix of the frames at hand */
  gsize capacity;
};

static guint64
make_seed (void)
{
  return (guint64) g_random_int () << 32 | g_random_int ();
}

EmberPaths *
ember_paths_new (EmberProfile *profile)
{
  EmberPaths *paths = g_new0 (EmberPaths, 1);

  paths->profile = profile;
  paths->seed = (Digest){ make_seed (), make_seed () };
  ember_pair_index_grow (&paths->index);
  return paths;
}

void
ember_paths_free (EmberPaths *paths)
{
  ember_pair_index_clear (&paths->index);
  g_free (paths->digests);
  g_free (paths);
}

/* Each bit of the result depends on all of @value's. */
static inline guint64
stir (guint64 value, guint64 factor)
{
  __extension__ unsigned __int128 product = (unsigned __int128) value * factor;

  return (guint64) product ^ (guint64) (product >> 64);
}

static inline Digest
extend (Digest digest, guint64 offset, guint64 module)
{
  return (Digest){
    stir (digest.wide ^ offset, 0x9e3779b97f4a7c15U) + module * 0xff51afd7ed558ccdU,
    stir (digest.narrow + offset, 0xc4ceb9fe1a85ec53U) ^ module * 0xd6e8feb86659fd93U,
  };
}

static inline guint32
narrow_of (Digest digest)
{
  return (guint32) (digest.narrow >> 32);
}

static EmberStackId
find (const EmberPaths *paths, gsize depth)
{
  Digest digest = paths->digests[depth - 1];

  return ember_pair_index_probe (&paths->index, narrow_of (digest), digest.wide)->id_plus_one - 1;
}

EmberStackId
ember_paths_add (EmberPaths *paths, EmberStackId root, const EmberFrame *frames, gsize n_frames)
{
  EmberProfile *profile = paths->profile;
  Digest digest = extend (paths->seed, root, 0);

  if (n_frames > paths->capacity) {
    paths->capacity = 2 * n_frames;
    paths->digests = g_renew (Digest, paths->digests, paths->capacity);
  }
  for (gsize i = 0; i < n_frames; i++)
    paths->digests[i] = digest = extend (digest, frames[i].offset, frames[i].module);

  /* A new stack mostly differs from a known one in its last few frames. */
  EmberStackId stack = EMBER_NONE;
  gsize depth = n_frames;
  while (depth > 0 && (stack = find (paths, depth)) == EMBER_NONE)
    depth--;
  if (depth == 0)
    stack = root;

  for (; depth < n_frames; depth++) {
    EmberFrameId frame =
        ember_profile_add_frame (profile, frames[depth].module, frames[depth].offset);

    *ember_profile_grow_stacks (profile, 1) = (EmberStack){ stack, frame };
    stack = profile->n_stacks - 1;
    ember_pair_index_intern (&paths->index, narrow_of (paths->digests[depth]),
                             paths->digests[depth].wide, stack);
  }
  return stack;
}
