/* Registers and stack bytes in, addresses out. Nothing here is shared between threads. */
#pragma once

#include "binary/binary.h"

typedef enum {
  EMBER_ARCH_X86_64,
  EMBER_ARCH_X86,
  EMBER_ARCH_ARM64,
} EmberArch;

/* The unwind rules of one binary, read on first use and cached per offset. */
typedef struct _EmberUnwindTable EmberUnwindTable;

EmberUnwindTable *ember_unwind_table_new (EmberBinary *binary);
void ember_unwind_table_free (EmberUnwindTable *table);

/* An executable mapping of the sampled process. */
typedef struct {
  guint64 start;
  guint64 end;
  guint64 file_offset;     /* of start */
  EmberUnwindTable *table; /* NULL where there is no file, or it could not be read */
  gboolean anonymous;      /* there is no file: JIT code */
} EmberCodeRange;

/* The range that holds @address, or NULL. It must stay valid until the frames have been used. */
typedef const EmberCodeRange *(*EmberFindCode) (gpointer data, guint64 address);

/* What the kernel took from one thread at one moment. All of it is untrusted. */
typedef struct {
  EmberArch arch;
  guint64 register_mask;    /* perf's register numbers; 0 if none were taken */
  const guint64 *registers; /* one value for each bit of the mask */
  const guint8 *stack;      /* from the stack pointer upwards */
  gsize stack_size;         /* the valid bytes; 0 if only frame pointers were recorded */
  gsize stack_limit;        /* the bytes that were asked for */
  const guint64 *chain;     /* the user part of the kernel's frame-pointer walk, the pc first */
  gsize chain_length;
  gboolean chain_full; /* the kernel stopped at its limit of frames */
} EmberUnwindInput;

typedef struct {
  guint64 address;             /* the pc itself, or a return address less one */
  const EmberCodeRange *range; /* NULL only for a leaf outside every mapping */
} EmberUnwindFrame;

typedef enum {
  EMBER_UNWIND_ROOT, /* the stack is whole */
  EMBER_UNWIND_COPY_ENDED,
  EMBER_UNWIND_COPY_GAP,
  EMBER_UNWIND_NO_RULE,
  EMBER_UNWIND_NO_FILE,
  EMBER_UNWIND_BAD_FRAME,
  EMBER_UNWIND_TOO_DEEP,
  EMBER_UNWIND_CHAIN_BROKE,
} EmberUnwindStop;

/* Fills @frames, leaf first, with frames that are certain, and says why there are no more. */
EmberUnwindStop ember_unwind (const EmberUnwindInput *input, EmberFindCode find_code, gpointer data,
                              EmberUnwindFrame *frames, gsize max_frames, gsize *n_frames);
