/* Reads what a program has written into its ring. All of it is untrusted. */
#pragma once

#include <glib.h>

#include "preload/ring.h"

typedef struct {
  EmberHeapTag tag;
  guint64 time_ns;
  guint64 address;
  /* Of an allocation: */
  guint64 size;
  guint32 stack;         /* below EMBER_HEAP_N_STACKS */
  const guint64 *frames; /* tag.n_frames of them, among the words */
} EmberHeapRecord;

/* Returns how many of the @words the first record takes, or 0 if it is malformed or cut short. */
gsize ember_heap_record_read (const guint64 *words, gsize n_words, EmberHeapRecord *record);
