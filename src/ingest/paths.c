#include "ingest/paths.h"

#include "ingest/digest.h"

struct _EmberPaths {
  EmberProfile *profile;
  EmberPairIndex index;
  EmberDigest seed;
  EmberDigest *digests; /* of each prefix of the frames at hand */
  gsize capacity;
};

EmberPaths *
ember_paths_new (EmberProfile *profile)
{
  EmberPaths *paths = g_new0 (EmberPaths, 1);

  paths->profile = profile;
  paths->seed = ember_digest_new_seed ();
  return paths;
}

void
ember_paths_free (EmberPaths *paths)
{
  ember_pair_index_clear (&paths->index);
  g_free (paths->digests);
  g_free (paths);
}

EmberStackId
ember_paths_add (EmberPaths *paths, EmberStackId root, const EmberFrame *frames, gsize n_frames)
{
  EmberProfile *profile = paths->profile;
  EmberDigest digest = ember_digest_extend (paths->seed, root, 0);

  if (n_frames > paths->capacity) {
    paths->capacity = 2 * n_frames;
    paths->digests = g_renew (EmberDigest, paths->digests, paths->capacity);
  }
  for (gsize i = 0; i < n_frames; i++)
    paths->digests[i] = digest = ember_digest_extend (digest, frames[i].offset, frames[i].module);

  /* A new stack mostly differs from a known one in its last few frames. */
  EmberStackId stack = EMBER_NONE;
  gsize depth = n_frames;
  while (depth > 0 &&
         (stack = ember_digest_find (&paths->index, paths->digests[depth - 1])) == EMBER_NONE)
    depth--;
  if (depth == 0)
    stack = root;

  for (; depth < n_frames; depth++) {
    EmberFrameId frame =
        ember_profile_add_frame (profile, frames[depth].module, frames[depth].offset);

    *ember_profile_grow_stacks (profile, 1) = (EmberStack){ stack, frame };
    stack = profile->n_stacks - 1;
    ember_digest_intern (&paths->index, paths->digests[depth], stack);
  }
  return stack;
}
