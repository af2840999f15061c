/* What the fuzz targets share. docs/fuzzing.md says how to run them. */
#pragma once

#include <stdint.h>

#include "profile/profile.h"

/* libFuzzer calls these; each target defines the second. */
int LLVMFuzzerInitialize (int *argc, char ***argv);
int LLVMFuzzerTestOneInput (const uint8_t *data, size_t size);

/* What is left of an input. Numbers past its end are 0. */
typedef struct {
  const guint8 *data;
  gsize size;
} FuzzInput;

/* Little-endian, of at most 8 bytes. */
guint64 fuzz_take (FuzzInput *input, gsize size);
/* The next @size bytes, or as many as there are. */
FuzzInput fuzz_take_bytes (FuzzInput *input, gsize size);
/* Likewise, as many as the two bytes before them say. */
FuzzInput fuzz_take_part (FuzzInput *input);
/* A copy of the exact size, so that ASan sees a read past its end. For g_free(). */
gpointer fuzz_copy (FuzzInput input);

/* A descriptor of a file in memory that holds @input. */
int fuzz_new_file (FuzzInput input);

/* Asserts that a refusal has a message that can be shown. */
void fuzz_check_refusal (const GError *error);

/* Puts a frozen profile through the analysis behind the views, and through exports. It is named
 * first if it has no names. @input, of which it was made, picks the query and a part of the work,
 * so that runs stay short; all of it is done if FUZZ_EVERYTHING is set. */
void fuzz_use_profile (EmberProfile *profile, FuzzInput input);
