#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

#include "document/document.h"
#include "import/input.h"

#define SIZE 700001 /* of several blocks */

static GBytes *
make_pattern (void)
{
  guint8 *bytes = g_malloc (SIZE);

  for (gsize i = 0; i < SIZE; i++)
    bytes[i] = (guint8) (i % 251);
  return g_bytes_new_take (bytes, SIZE);
}

static gsize
pass_few (gpointer state, EmberInput *source, guint8 *buffer, gsize size, GError **error)
{
  size = MIN (ember_input_fill (source, 1), 777);
  memcpy (buffer, ember_input_take (source, size), size);
  return size;
}

static void
test_taking_and_skipping (gconstpointer is_stream)
{
  g_autoptr (GBytes) bytes = make_pattern ();
  g_autoptr (EmberInput) input = ember_input_new_for_bytes (bytes, NULL);
  const guint8 *pattern = g_bytes_get_data (bytes, NULL);

  if (is_stream)
    ember_input_push_converter (input, pass_few, NULL, NULL);
  g_assert_true (ember_input_skip (input, 10));
  const guint8 *taken = ember_input_take (input, 400000);
  g_assert_cmpmem (taken, 400000, pattern + 10, 400000);
  g_assert_true (ember_input_skip (input, SIZE - 400011));

  g_assert_null (ember_input_take (input, 2));
  g_assert_cmpuint (ember_input_get_offset (input), ==, SIZE - 1);
  g_assert_cmpuint (*ember_input_take (input, 1), ==, pattern[SIZE - 1]);
  g_assert_false (ember_input_skip (input, 1));
  g_assert_true (ember_input_check (input, NULL));
}

static void
test_a_stream_can_be_made_seekable (void)
{
  g_autoptr (GBytes) bytes = make_pattern ();
  g_autoptr (EmberInput) input = ember_input_new_for_bytes (bytes, NULL);
  guint8 last;

  ember_input_push_converter (input, pass_few, NULL, NULL);
  g_assert_false (ember_input_is_seekable (input));
  g_assert_true (ember_input_make_seekable (input, NULL));
  g_assert_cmpuint (ember_input_get_size (input), ==, SIZE);
  for (guint64 offset = 600000; offset > 0; offset /= 3) {
    ember_input_seek (input, offset);
    g_assert_true (ember_input_read_at (input, SIZE - 1, &last, 1));
    g_assert_cmpuint (*ember_input_take (input, 1), ==, offset % 251);
  }
  g_assert_cmpuint (last, ==, (SIZE - 1) % 251);
  g_assert_false (ember_input_read_at (input, SIZE, &last, 1));
}

static gpointer
cancel (gpointer cancellable)
{
  g_cancellable_cancel (cancellable);
  return NULL;
}

static void
test_waiting_for_a_pipe_can_be_cancelled (void)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GError) error = NULL;
  int ends[2];

  g_assert_no_errno (pipe (ends));
  g_autofree char *path = g_strdup_printf ("/dev/fd/%d", ends[0]);
  GThread *thread = g_thread_new ("cancel", cancel, cancellable);

  g_assert_null (ember_document_open (path, cancellable, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_thread_join (thread);
  close (ends[0]);
  close (ends[1]);
}

static void
test_saving_spares_the_import (void)
{
  g_autofree char *folder = g_dir_make_tmp (NULL, NULL);
  g_autofree char *path = g_build_filename (folder, "stacks", NULL);
  g_autofree char *alias = g_build_filename (folder, ".", "stacks", NULL);
  g_autofree char *capture = g_build_filename (folder, "stacks.ember", NULL);
  g_autofree char *text = NULL;
  g_autoptr (GError) error = NULL;

  g_assert_true (g_file_set_contents (path, "a;b 1\n", -1, NULL));
  g_autoptr (EmberDocument) document = ember_document_open (path, NULL, NULL);
  g_assert_true (ember_document_save_as (document, capture, NULL));
  g_assert_false (ember_document_save_as (document, alias, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_EXISTS);
  g_assert_true (g_file_get_contents (path, &text, NULL, NULL));
  g_assert_cmpstr (text, ==, "a;b 1\n");

  g_unlink (path);
  g_unlink (capture);
  g_assert_no_errno (g_rmdir (folder));
}

static void
test_a_mapped_file_may_shrink (void)
{
  g_autoptr (GBytes) bytes = make_pattern ();
  g_autoptr (GError) error = NULL;
  g_autofree char *path = NULL;
  int fd = g_file_open_tmp (NULL, &path, NULL);

  g_assert_cmpint (write (fd, g_bytes_get_data (bytes, NULL), SIZE), ==, SIZE);
  g_autoptr (EmberInput) input = ember_input_new (path, NULL, NULL);
  const volatile guint8 *mapped = ember_file_mapping_get_bytes (ember_input_map (input));
  g_unlink (path);
  g_assert_cmpuint (mapped[SIZE - 1], ==, (SIZE - 1) % 251);
  g_assert_true (ember_input_check (input, NULL));

  g_assert_no_errno (ftruncate (fd, 1));
  g_assert_cmpuint (mapped[SIZE - 1], ==, 0);
  g_assert_false (ember_input_check (input, &error));
  g_assert_nonnull (strstr (error->message, "became shorter"));
  close (fd);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func ("/input/file", NULL, test_taking_and_skipping);
  g_test_add_data_func ("/input/stream", "", test_taking_and_skipping);
  g_test_add_func ("/input/made-seekable", test_a_stream_can_be_made_seekable);
  g_test_add_func ("/input/shrinking", test_a_mapped_file_may_shrink);
  g_test_add_func ("/open/cancel", test_waiting_for_a_pipe_can_be_cancelled);
  g_test_add_func ("/save/spares-import", test_saving_spares_the_import);
  return g_test_run ();
}
