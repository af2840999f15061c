/* Stands for a whole stack or text in an EmberPairIndex, so that finding it costs one probe. */
#pragma once

#include <string.h>

#include "profile/pair-index.h"

/* Two independent halves, of which an index keeps 64 and 32 bits. Among a billion digests, the
 * chance that any two share those is one in 10^11. */
typedef struct {
  guint64 wide;
  guint64 narrow;
} EmberDigest;

/* Random, so that no input can be made to collide. */
static inline EmberDigest
ember_digest_new_seed (void)
{
  return (EmberDigest){ (guint64) g_random_int () << 32 | g_random_int (),
                        (guint64) g_random_int () << 32 | g_random_int () };
}

/* Each bit of the result depends on all of @value's. */
static inline guint64
ember_digest_stir (guint64 value, guint64 factor)
{
  __extension__ unsigned __int128 product = (unsigned __int128) value * factor;

  return (guint64) product ^ (guint64) (product >> 64);
}

static inline EmberDigest
ember_digest_extend (EmberDigest digest, guint64 wide, guint32 narrow)
{
  return (EmberDigest){
    ember_digest_stir (digest.wide ^ wide, 0x9e3779b97f4a7c15U) + narrow * 0xff51afd7ed558ccdU,
    ember_digest_stir (digest.narrow + wide, 0xc4ceb9fe1a85ec53U) ^ narrow * 0xd6e8feb86659fd93U,
  };
}

static inline EmberDigest
ember_digest_add_bytes (EmberDigest digest, const void *start, gsize size)
{
  const guint8 *bytes = start;
  guint64 word = 0;

  digest = ember_digest_extend (digest, size, 0);
  if (size < sizeof word) {
    while (size > 0)
      word = word << 8 | bytes[--size];
    return ember_digest_extend (digest, word, 0);
  }
  /* The last word may overlap the one before. */
  for (gsize at = 0; at < size; at += sizeof word) {
    memcpy (&word, bytes + MIN (at, size - sizeof word), sizeof word);
    digest = ember_digest_extend (digest, word, 0);
  }
  return digest;
}

/* Its id, or EMBER_NONE. */
static inline guint32
ember_digest_find (const EmberPairIndex *index, EmberDigest digest)
{
  if (index->n_used == 0)
    return EMBER_NONE;
  return ember_pair_index_probe (index, (guint32) (digest.narrow >> 32), digest.wide)->id_plus_one -
         1;
}

/* As ember_pair_index_intern(). @next_id is not EMBER_NONE. */
static inline guint32
ember_digest_intern (EmberPairIndex *index, EmberDigest digest, guint32 next_id)
{
  return ember_pair_index_intern (index, (guint32) (digest.narrow >> 32), digest.wide, next_id);
}
