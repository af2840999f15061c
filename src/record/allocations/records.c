#include "record/allocations/records.h"

gsize
ember_heap_record_read (const guint64 *words, gsize n_words, EmberHeapRecord *record)
{
  if (n_words < EMBER_HEAP_RECORD_WORDS)
    return 0;
  *record = (EmberHeapRecord){ .tag.word = words[0], .time_ns = words[1], .address = words[2] };

  EmberHeapTag tag = record->tag;
  if (tag.kind < EMBER_HEAP_HELLO || tag.kind > EMBER_HEAP_RESTORE || tag.tid <= 0 ||
      tag.end >= EMBER_HEAP_N_ENDS || (record->address == 0 && tag.kind != EMBER_HEAP_BYPASSED) ||
      (tag.kind == EMBER_HEAP_HELLO && record->address > G_MAXINT32))
    return 0;
  if (tag.kind != EMBER_HEAP_ALLOCATE)
    return tag.n_frames == 0 ? EMBER_HEAP_RECORD_WORDS : 0;

  gsize length = (gsize) EMBER_HEAP_RECORD_WORDS + 1 + tag.n_frames;
  if (tag.n_frames > EMBER_HEAP_MAX_FRAMES || length > n_words)
    return 0;
  record->size = words[EMBER_HEAP_RECORD_WORDS] >> EMBER_HEAP_STACK_BITS;
  record->stack = (guint32) (words[EMBER_HEAP_RECORD_WORDS] % EMBER_HEAP_N_STACKS);
  record->frames = words + EMBER_HEAP_RECORD_WORDS + 1;
  return length;
}
