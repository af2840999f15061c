#include "fuzz/fuzz.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "fuzz/own-files.h"

int
LLVMFuzzerInitialize (int *argc, char ***argv)
{
  g_log_set_always_fatal (G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
  fuzz_enter_own_root ();
  return 0;
}

/* So that an input takes the same course each time, there are no more threads and no chance. */
guint
__wrap_g_get_num_processors (void)
{
  return 1;
}

GRand *
__wrap_g_rand_new (void)
{
  return g_rand_new_with_seed (1);
}

FuzzInput
fuzz_take_bytes (FuzzInput *input, gsize size)
{
  FuzzInput taken = { input->data, MIN (size, input->size) };

  input->data += taken.size;
  input->size -= taken.size;
  return taken;
}

guint64
fuzz_take (FuzzInput *input, gsize size)
{
  FuzzInput taken = fuzz_take_bytes (input, size);
  guint64 value = 0;

  memcpy (&value, taken.data, taken.size);
  return GUINT64_FROM_LE (value);
}

FuzzInput
fuzz_take_part (FuzzInput *input)
{
  return fuzz_take_bytes (input, fuzz_take (input, 2));
}

gpointer
fuzz_copy (FuzzInput input)
{
  return memcpy (g_malloc (MAX (input.size, 1)), input.data, input.size);
}

int
fuzz_new_file (FuzzInput input)
{
  int fd = memfd_create ("fuzz", MFD_CLOEXEC);

  g_assert_cmpint (pwrite (fd, input.data, input.size, 0), ==, input.size);
  return fd;
}

void
fuzz_check_refusal (const GError *error)
{
  g_assert_nonnull (error);
  g_assert_cmpstr (error->message, !=, "");
  g_assert_true (g_utf8_validate (error->message, -1, NULL));
}
