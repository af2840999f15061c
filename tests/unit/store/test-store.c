#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sqlite3.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "profile/recent.h"
#include "store/store.h"
#include "support/profile-text.h"

#define assert_rows_equal(a, b, rows, n) \
  g_assert_cmpmem ((a)->rows, (a)->n * sizeof *(a)->rows, (b)->rows, (b)->n * sizeof *(b)->rows)

static const char *const some_samples = "main:3;parse:10>lex:20;read_[k] 3 cpu=5 thread=app/io\n"
                                        "[truncated];libz.so`libz.so+0x40 18446744073709551000\n"
                                        "main:4 1 time=4000000000000";

static char *folder;

/* Of a file that does not exist. */
static char *
make_path (const char *name)
{
  char *path = g_build_filename (folder, name, NULL);

  g_unlink (path);
  return path;
}

static char *
write_capture (const EmberProfile *profile)
{
  g_autoptr (GError) error = NULL;
  char *path = make_path ("capture");

  ember_store_write (profile, path, &error);
  g_assert_no_error (error);
  return path;
}

static EmberProfile *
read_capture (const char *path)
{
  g_autoptr (GError) error = NULL;
  EmberProfile *profile = ember_store_read (path, NULL, &error);

  g_assert_no_error (error);
  return profile;
}

static void
assert_names_equal (const EmberNames *a, const EmberNames *b)
{
  assert_rows_equal (a, b, naming, n_modules);
  assert_rows_equal (a, b, chain_start, n_frames);
  assert_rows_equal (a, b, locations, chain_start[a->n_frames]);
  g_assert_cmpuint (a->n_functions, ==, b->n_functions);
  for (guint32 i = 0; i < a->n_functions; i++) {
    g_assert_cmpstr (a->functions[i].name, ==, b->functions[i].name);
    g_assert_cmpstr (a->functions[i].module_name, ==, b->functions[i].module_name);
    g_assert_cmpuint (a->functions[i].flags, ==, b->functions[i].flags);
  }
  for (guint32 i = 0; i < a->n_files; i++)
    g_assert_cmpstr (a->files[i], ==, b->files[i]);
}

static void
test_round_trip (void)
{
  g_autoptr (EmberProfile) before = profile_from_text (some_samples);
  g_autofree char *path = write_capture (before);
  g_autoptr (EmberProfile) after = read_capture (path);

  g_assert_true (after->complete);
  g_assert_cmpint (after->duration_ns, ==, 4000000000001);
  assert_rows_equal (before, after, stacks, n_stacks);
  assert_rows_equal (before, after, cpus, n_cpus);
  assert_rows_equal (before->series, after->series, time_ns, len);
  assert_rows_equal (before->series, after->series, thread, len);
  assert_rows_equal (before->series, after->series, cpu, len);
  assert_rows_equal (before->series, after->series, stack, len);
  assert_rows_equal (before->series, after->series, weights[0], len);
  assert_names_equal (before->names, after->names);
  g_assert_cmpstr (after->threads[0].name, ==, "io");
  g_assert_cmpint (after->threads[0].end_ns, ==, EMBER_STILL_RUNNING);
  for (guint32 i = 0; i < before->n_frames; i++) {
    g_assert_cmpuint (after->frames[i].offset, ==, before->frames[i].offset);
    g_assert_cmpstr (after->modules[after->frames[i].module].path, ==,
                     before->modules[before->frames[i].module].path);
  }
}

/* As a recorder has it: one thread, no names. */
static EmberProfile *
start_profile (void)
{
  EmberProfile *profile = ember_profile_new ();

  ember_profile_add_metric (
      profile, &(EmberMetric){ .name = "cpu", .series = ember_profile_add_series (profile, 2) });
  ember_profile_add_module (profile, &(EmberModule){ .path = "/caf\xe9", .build_id = "00ff" });
  ember_profile_add_process (profile, &(EmberProcess){ .name = "app" });
  ember_profile_add_thread (profile, &(EmberThread){ .name = "app" });
  ember_profile_add_cpu (profile, 0);
  return profile;
}

static void
add_samples (EmberProfile *profile, guint n)
{
  for (guint i = 0; i < n; i++) {
    gint64 time_ns = profile->duration_ns++;
    EmberStackId stack = ember_profile_add_stack (
        profile, EMBER_NONE, ember_profile_add_frame (profile, 0, (guint64) time_ns));

    ember_series_append (profile->series, time_ns, 0, 0, stack,
                         (guint64[]){ 1, (guint64) time_ns });
    ember_slices_append (&profile->slices, time_ns, 1, 0, 0, EMBER_SLICE_BLOCKED);
  }
}

static void
commit (EmberStoreWriter *writer, EmberProfile *profile)
{
  g_autoptr (GError) error = NULL;

  ember_store_writer_commit (writer, profile, TRUE, &error);
  g_assert_no_error (error);
}

static void
test_only_recent_commits_are_read (void)
{
  /* Each sample comes with a slice. */
  static const struct {
    guint64 most_rows;
    gint64 start_ns;
  } cases[] = { { 200, 0 }, { 199, 10 }, { 180, 10 }, { 179, 30 }, { 80, 60 }, { 0, 60 } };
  g_autofree char *path = make_path ("capture");
  g_autoptr (EmberProfile) profile = start_profile ();
  g_autoptr (EmberStoreWriter) writer = ember_store_writer_new (path, FALSE, NULL);

  for (guint n = 10; n <= 40; n += 10) {
    add_samples (profile, n);
    commit (writer, profile);
  }
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (EmberProfile) read =
        ember_store_writer_read_recent (writer, cases[i].most_rows, NULL);
    gint64 start_ns = ember_profile_get_start_ns (read);

    g_assert_cmpint (start_ns, ==, cases[i].start_ns);
    g_assert_cmpint (read->series->len, ==, 100 - start_ns);
    g_assert_cmpint (read->slices.len, ==, 100 - start_ns);
    g_assert_cmpint (read->series->time_ns[0], ==, start_ns);
    g_assert_cmpint (read->frames[read->stacks[read->series->stack[0]].frame].offset, ==, start_ns);
  }
}

static void
test_commits_add_up (void)
{
  g_autofree char *path = make_path ("capture");
  g_autoptr (EmberProfile) profile = start_profile ();
  g_autoptr (EmberStoreWriter) writer = ember_store_writer_new (path, FALSE, NULL);

  g_assert_false (g_file_test (path, G_FILE_TEST_EXISTS));
  add_samples (profile, 3);
  commit (writer, profile);
  add_samples (profile, 70000); /* several chunks */
  profile->threads[0].name = ember_profile_intern (profile, "renamed");
  ember_profile_add_warning (profile, "Careful.");
  commit (writer, profile);
  g_assert_cmpuint (profile->series->len, ==, 0);

  g_autoptr (EmberProfile) read = read_capture (path);
  g_assert_false (read->complete);
  g_assert_null (read->names);
  g_assert_cmpstr (read->threads[0].name, ==, "renamed");
  g_assert_cmpstr (read->warnings[0], ==, "Careful.");
  g_assert_cmpstr (read->modules[0].path, ==, "/caf\xe9");
  g_assert_cmpuint (read->series->len, ==, 70003);
  g_assert_cmpuint (read->slices.len, ==, 70003);
  for (guint i = 0; i < 70003; i++) {
    g_assert_cmpuint (read->frames[read->stacks[read->series->stack[i]].frame].offset, ==, i);
    g_assert_cmpuint (read->series->weights[1][i], ==, i);
    g_assert_cmpint (read->slices.start_ns[i], ==, i);
  }
}

static void
test_threads_change_among_those_long_gone (void)
{
  g_autofree char *path = make_path ("capture");
  g_autoptr (EmberProfile) profile = start_profile ();
  g_autoptr (EmberStoreWriter) writer = ember_store_writer_new (path, FALSE, NULL);

  /* Each round starts two threads, and ends every other one of the round before. */
  for (guint round = 0; round < 10; round++) {
    if (round > 0)
      profile->threads[2 * round].end_ns = profile->duration_ns;
    for (gint32 i = 0; i < 2; i++)
      ember_profile_add_thread (profile, &(EmberThread){ i, 0, "", 0, EMBER_STILL_RUNNING });
    profile->threads[1].tid++;
    profile->duration_ns += 2000000000;
    commit (writer, profile);
  }

  g_autoptr (EmberProfile) read = read_capture (path);
  g_assert_cmpuint (read->n_threads, ==, 21);
  for (guint i = 0; i < read->n_threads; i++) {
    g_assert_cmpint (read->threads[i].tid, ==, profile->threads[i].tid);
    g_assert_cmpint (read->threads[i].end_ns, ==, profile->threads[i].end_ns);
  }
}

static sqlite3 *
run_sql (const char *path, const char *sql)
{
  sqlite3 *db;

  g_assert_cmpint (sqlite3_open (path, &db), ==, SQLITE_OK);
  g_assert_cmpint (sqlite3_exec (db, sql, NULL, NULL, NULL), ==, SQLITE_OK);
  return db;
}

static void
test_a_reader_only_puts_off_a_commit (void)
{
  g_autofree char *path = make_path ("capture");
  g_autoptr (EmberProfile) profile = start_profile ();
  g_autoptr (EmberStoreWriter) writer = ember_store_writer_new (path, FALSE, NULL);

  commit (writer, profile);
  sqlite3 *reader = run_sql (path, "BEGIN; SELECT * FROM threads");
  add_samples (profile, 5);
  commit (writer, profile);
  g_assert_cmpint (ember_store_writer_get_written_ns (writer), ==, 0);
  sqlite3_close (reader);
  commit (writer, profile);

  g_autoptr (EmberProfile) read = read_capture (path);
  g_assert_cmpuint (read->series->len, ==, 5);
}

static GBytes *
get_bytes (const char *path)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);

  return g_file_load_bytes (file, NULL, NULL, NULL);
}

/* While set, pwrite() goes in small steps, and the file must open after each. */
static struct {
  int fd; /* of the capture */
  gsize n_before;
  gsize n_after;
  guint n_checks;
  guint n_new;   /* of those, how many found the commit done */
  gint64 n_left; /* steps, until the disk is full */
} watch;

static gsize
count_samples (int fd)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GMappedFile) file = g_mapped_file_new_from_fd (fd, FALSE, NULL);
  g_autoptr (GBytes) bytes = g_mapped_file_get_bytes (file);
  g_autoptr (EmberProfile) read = ember_store_read_bytes (bytes, NULL, &error);

  g_assert_no_error (error);
  return read->series->len;
}

ssize_t
pwrite (int fd, const void *buf, size_t nbytes, off_t offset)
{
  if (watch.fd == 0)
    return syscall (SYS_pwrite64, fd, buf, nbytes, offset);
  if (watch.n_left-- <= 0) {
    errno = ENOSPC;
    return -1;
  }

  ssize_t written = syscall (SYS_pwrite64, fd, buf, MIN (nbytes, 500), offset);
  gsize n = count_samples (watch.fd);
  g_assert_true (n == watch.n_after || (n == watch.n_before && watch.n_new == 0));
  watch.n_checks++;
  watch.n_new += n == watch.n_after;
  return written;
}

/* Two commits, the second of which may take @n_steps; and then a last one. */
static void
commit_in_steps (gint64 n_steps)
{
  g_autofree char *path = make_path ("capture");
  g_autoptr (EmberProfile) profile = start_profile ();
  g_autoptr (EmberStoreWriter) writer = ember_store_writer_new (path, FALSE, NULL);

  add_samples (profile, 3);
  commit (writer, profile);
  add_samples (profile, 500);
  ember_profile_add_warning (profile, "Careful.");

  int fd = open (path, O_RDONLY | O_CLOEXEC);
  watch = (__typeof__ (watch)){ fd, 3, 503, .n_left = n_steps };
  gboolean committed = ember_store_writer_commit (writer, profile, TRUE, NULL);
  watch.fd = 0;
  g_assert_cmpint (committed, ==, watch.n_new > 0);
  g_assert_cmpuint (count_samples (fd), ==, committed ? 503 : 3);

  add_samples (profile, 1);
  g_assert_true (ember_store_writer_commit (writer, profile, FALSE, NULL));

  g_autoptr (EmberProfile) read = ember_store_writer_read_back (writer, NULL);
  g_assert_cmpuint (read->series->len, ==, 504);
  /* Only a file that failed among its changes in place is given up. */
  g_assert_cmpuint (count_samples (fd), ==, committed && watch.n_left < 0 ? 503 : 504);
  close (fd);
}

static void
test_the_file_alone_opens_after_any_part_of_a_commit (void)
{
  commit_in_steps (G_MAXINT64);
  g_assert_cmpuint (watch.n_new, >, 4);
  g_assert_cmpuint (watch.n_checks, >, watch.n_new + 4);
}

static void
test_a_write_that_fails_loses_nothing (void)
{
  gint64 n_steps = 0;

  do
    commit_in_steps (n_steps += 3);
  while (watch.n_left < 0);
}

static void
test_names_are_added_in_place (void)
{
  g_autofree char *path = make_path ("capture");
  g_autoptr (EmberProfile) named = profile_from_text (some_samples);
  g_autoptr (EmberProfile) raw = start_profile ();
  g_autoptr (EmberStoreWriter) writer = ember_store_writer_new (path, FALSE, NULL);
  EmberProfile finished = *named;

  while (raw->n_modules < named->n_modules)
    ember_profile_add_module (raw, &(EmberModule){ .path = "/other" });
  add_samples (raw, named->n_frames);
  commit (writer, raw);
  finished.complete = TRUE;
  g_assert_true (ember_store_writer_conclude (writer, &finished, NULL));
  sqlite3_close (run_sql (path, "SELECT * FROM chunks"));

  g_autoptr (EmberProfile) read = read_capture (path);
  g_assert_true (read->complete);
  g_assert_cmpuint (read->names->n_functions, ==, named->names->n_functions);
}

static void
test_impossible_content_is_refused (void)
{
  static const char *const damage[] = {
    "UPDATE threads SET process = 7",
    "UPDATE threads SET name = NULL",
    "UPDATE threads SET tid = 1 << 40",
    "DELETE FROM threads WHERE id = 1",
    "DELETE FROM modules WHERE id = 0",
    "DELETE FROM cpus WHERE id = 1",
    "DELETE FROM metrics",
    "DELETE FROM recording",
    "UPDATE recording SET duration_ns = 5",
    "UPDATE modules SET kind = 99",
    "UPDATE modules SET build_id = '../../etc'",
    "UPDATE metrics SET weight = 1",
    "UPDATE series SET n_weights = 1000",
    "DELETE FROM chunks WHERE tbl = 'stacks'",
    "DELETE FROM chunks WHERE tbl = 'text'",
    "DELETE FROM chunks WHERE col = 'parent'",
    "UPDATE chunks SET n_rows = n_rows + 1",
    "UPDATE chunks SET n_rows = 1 << 40",
    "UPDATE chunks SET data = substr(data, 1, length(data) - 1) WHERE col = 'stack'",
    "UPDATE chunks SET col = iif(col = 'frame', 'parent', 'frame') WHERE tbl = 'stacks'",
    "ALTER TABLE threads RENAME TO t; CREATE VIEW threads AS SELECT * FROM t",
  };
  g_autoptr (EmberProfile) profile = profile_from_text (some_samples);

  for (gsize i = 0; i < G_N_ELEMENTS (damage); i++) {
    g_autofree char *path = write_capture (profile);
    g_autoptr (GError) error = NULL;

    g_test_message ("%s", damage[i]);
    sqlite3_close (run_sql (path, damage[i]));
    g_assert_null (ember_store_read (path, NULL, &error));
    g_assert_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA);
  }
}

/* Whatever byte is wrong: an error, or the same samples. */
static void
test_flipped_bytes_never_change_the_samples (void)
{
  g_autoptr (EmberProfile) profile = profile_from_text (some_samples);
  g_autofree char *path = write_capture (profile);
  g_autoptr (GBytes) whole = get_bytes (path);
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  guint n_refused = 0;

  for (guint round = 0; round < 1000; round++) {
    gsize size;
    guint8 *data = g_bytes_unref_to_data (g_bytes_ref (whole), &size);
    data[g_rand_int_range (random, 0, (gint32) size)] ^= (guint8) (1 << (round % 8));
    g_autoptr (GBytes) bytes = g_bytes_new_take (data, size);
    g_autoptr (GError) error = NULL;
    g_autoptr (EmberProfile) read = ember_store_read_bytes (bytes, NULL, &error);

    g_assert_true ((read == NULL) == (error != NULL));
    n_refused += read == NULL;
    if (read != NULL)
      assert_rows_equal (read->series, profile->series, weights[0], len);
  }
  g_assert_cmpuint (n_refused, >, 0);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  folder = g_dir_make_tmp ("emberline-XXXXXX", NULL);
  g_test_add_func ("/store/round-trip", test_round_trip);
  g_test_add_func ("/store/commits-add-up", test_commits_add_up);
  g_test_add_func ("/store/threads-change-among-those-long-gone",
                   test_threads_change_among_those_long_gone);
  g_test_add_func ("/store/a-reader-only-puts-off-a-commit", test_a_reader_only_puts_off_a_commit);
  g_test_add_func ("/store/the-file-alone-opens-after-any-part-of-a-commit",
                   test_the_file_alone_opens_after_any_part_of_a_commit);
  g_test_add_func ("/store/a-write-that-fails-loses-nothing",
                   test_a_write_that_fails_loses_nothing);
  g_test_add_func ("/store/only-recent-commits-are-read", test_only_recent_commits_are_read);
  g_test_add_func ("/store/names-are-added-in-place", test_names_are_added_in_place);
  g_test_add_func ("/store/impossible-content-is-refused", test_impossible_content_is_refused);
  g_test_add_func ("/store/flipped-bytes-never-change-the-samples",
                   test_flipped_bytes_never_change_the_samples);

  int status = g_test_run ();
  g_free (make_path ("capture"));
  /* Fails if a draft or a journal was left behind. */
  g_assert_no_errno (g_rmdir (folder));
  return status;
}
