#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/stat.h>

#include "binary/binary.h"

/* A copy of this program that a test may damage. It is deleted, and lives on in @fd. */
static EmberBinary *
open_copy (int *fd)
{
  g_autofree char *path = NULL, *bytes = NULL;
  gsize size;

  *fd = g_file_open_tmp (NULL, &path, NULL);
  g_assert_true (g_file_get_contents ("/proc/self/exe", &bytes, &size, NULL));
  g_assert_cmpint (write (*fd, bytes, size), ==, size);

  EmberBinary *binary = ember_binary_open (path, NULL);
  g_unlink (path);
  g_assert_nonnull (binary);
  return binary;
}

static void
test_deleted_and_touched (void)
{
  int fd;
  g_autoptr (EmberBinary) binary = open_copy (&fd);
  Elf *elf;

  g_assert_cmpuint (strlen (ember_binary_get_build_id (binary)), >=, 16);
  g_assert_no_errno (futimens (fd, (struct timespec[]){ { 1, 0 }, { 1, 0 } }));
  g_assert_false (ember_binary_is_overwritten (binary));
  g_assert_nonnull (elf = ember_binary_open_elf (binary));
  elf_end (elf);
  close (fd);
}

static void
test_truncated_while_open (void)
{
  int fd;
  g_autoptr (EmberBinary) binary = open_copy (&fd);
  Elf *elf = ember_binary_open_elf (binary);
  char byte;

  g_assert_no_errno (ftruncate (fd, 0));
  g_assert_null (elf_getdata (elf_getscn (elf, 1), NULL));
  elf_end (elf);
  g_assert_true (ember_binary_is_overwritten (binary));
  g_assert_null (ember_binary_open_elf (binary));
  g_assert_cmpuint (ember_binary_read (binary, 100, &byte, 1), ==, 0);
  close (fd);
}

static void
test_overwritten_at_the_same_size_and_time (void)
{
  int fd;
  g_autoptr (EmberBinary) binary = open_copy (&fd);
  static const char zeros[4096];
  struct stat before;

  g_assert_no_errno (fstat (fd, &before));
  g_assert_cmpint (pwrite (fd, zeros, sizeof zeros, 0), ==, sizeof zeros);
  g_assert_no_errno (futimens (fd, (struct timespec[]){ before.st_atim, before.st_mtim }));
  g_assert_true (ember_binary_is_overwritten (binary));
  close (fd);
}

static void
assert_refused (const char *path, int code)
{
  g_autoptr (GError) error = NULL;

  g_assert_null (ember_binary_open (path, &error));
  g_assert_error (error, G_IO_ERROR, code);
  g_assert_nonnull (strstr (error->message, path));
}

static void
test_refusals (void)
{
  g_autofree char *folder = g_dir_make_tmp (NULL, NULL);
  g_autofree char *path = g_build_filename (folder, "file", NULL);

  assert_refused (path, G_IO_ERROR_NOT_FOUND);
  assert_refused (folder, G_IO_ERROR_NOT_REGULAR_FILE);
  g_assert_no_errno (mkfifo (path, 0600));
  assert_refused (path, G_IO_ERROR_NOT_REGULAR_FILE);
  g_unlink (path);
  g_assert_true (g_file_set_contents (path, "\177ELF", -1, NULL));
  assert_refused (path, G_IO_ERROR_INVALID_DATA);
  g_unlink (path);
  g_rmdir (folder);
}

static void
test_vdso (void)
{
  g_autoptr (EmberBinary) vdso = ember_binary_new_vdso (NULL);
  guint64 address, offset;

  g_assert_true (ember_binary_offset_to_address (vdso, 100, &address));
  g_assert_true (ember_binary_address_to_offset (vdso, address, &offset));
  g_assert_cmpuint (offset, ==, 100);
  g_assert_false (ember_binary_offset_to_address (vdso, ember_binary_get_size (vdso), &address));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/binary/deleted-and-touched", test_deleted_and_touched);
  g_test_add_func ("/binary/truncated-while-open", test_truncated_while_open);
  g_test_add_func ("/binary/overwritten-at-the-same-size-and-time",
                   test_overwritten_at_the_same_size_and_time);
  g_test_add_func ("/binary/refusals", test_refusals);
  g_test_add_func ("/binary/vdso", test_vdso);
  return g_test_run ();
}
