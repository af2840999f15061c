/* What the start page makes of typed text, and what the window makes of a command's output. */
#include <unistd.h>

#include "ui/recorder/output-pipe.h"
#include "ui/recorder/request.h"

static void
assert_words (const char *command, const char *expected)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (EmberRequest) request = ember_request_new_command (command, "", "", &error);
  g_autofree char *words = NULL;

  g_assert_no_error (error);
  words = g_strjoinv (",", request->argv);
  g_assert_cmpstr (words, ==, expected);
}

static void
assert_refused (const char *command, const char *environment, const char *reason)
{
  g_autoptr (GError) error = NULL;

  g_assert_null (ember_request_new_command (command, "", environment, &error));
  g_assert_nonnull (strstr (error->message, reason));
}

static void
test_plain_words_need_no_shell (void)
{
  assert_words ("  make -j4 CC=gcc ", "make,-j4,CC=gcc");
  assert_words ("sqlite3 db 'select * from t; -- $1'", "sqlite3,db,select * from t; -- $1");
  assert_words ("grep \"a|b\" \\*.c HEAD~2", "grep,a|b,*.c,HEAD~2");
}

static void
test_shell_syntax_gets_a_shell (void)
{
  static const char *const commands[] = {
    "a | b", "a < in", "a && b", "ls *.c", "echo \"$HOME\"", "ls ~/src", "A=1 make", "a 'b';c",
  };

  for (guint i = 0; i < G_N_ELEMENTS (commands); i++) {
    g_autofree char *expected = g_strconcat ("/bin/sh,-c,", commands[i], NULL);

    assert_words (commands[i], expected);
  }
}

static void
test_faults_are_named (void)
{
  assert_refused ("  ", "", "Type the command");
  assert_refused ("echo 'a", "", "never closed");
  assert_refused ("# make", "", "only a comment");
  assert_refused ("make", "A='b", "never closed");
  assert_refused ("make", "A=1 oops", "“oops”");
}

static void
assert_shown (EmberOutputPipe *pipe, int fd, const char *written, const char *expected)
{
  g_autofree char *text = NULL;

  g_assert_cmpint (write (fd, written, strlen (written)), ==, strlen (written));
  text = ember_output_pipe_take (pipe);
  g_assert_cmpstr (text, ==, expected);
}

static void
test_output_becomes_plain_text (void)
{
  int fd;
  EmberOutputPipe *pipe = ember_output_pipe_new (&fd, NULL);
  g_autofree char *long_line = g_strnfill (1001, 'x');
  g_autofree char *broken = g_strdup_printf ("%.1000s\nx", long_line);

  assert_shown (pipe, fd, "", NULL);
  assert_shown (pipe, fd, "\033[1;31mred\033[0m \033]0;title\aplain\033(B\r\n", "red plain\n");
  assert_shown (pipe, fd, "10%\r20%\n", "10%\r20%\n");
  assert_shown (pipe, fd, "bad \xff\a.\n", "bad \xef\xbf\xbd.\n");
  assert_shown (pipe, fd, "cut \xc3", "cut ");
  assert_shown (pipe, fd, "\xa9\033[3", "é");
  assert_shown (pipe, fd, "2m\n", "\n");
  assert_shown (pipe, fd, long_line, broken);
  close (fd);
  ember_output_pipe_free (pipe);
}

static void
test_unread_output_never_blocks_the_writer (void)
{
  int fd;
  EmberOutputPipe *pipe = ember_output_pipe_new (&fd, NULL);
  g_autofree char *block = g_strnfill (4096, '\n');
  g_autofree char *text = NULL;

  for (guint i = 0; i < 4096; i++)
    g_assert_cmpint (write (fd, block, 4096), ==, 4096);
  text = ember_output_pipe_take (pipe);
  g_assert_nonnull (strstr (text, "Some output is left out"));
  g_assert_cmpuint (strlen (text), <, 200000);

  /* Nor does a writer that outlives the window's interest get a broken pipe. */
  ember_output_pipe_free (pipe);
  for (guint i = 0; i < 64; i++)
    g_assert_cmpint (write (fd, block, 4096), ==, 4096);
  close (fd);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/request/plain-words-need-no-shell", test_plain_words_need_no_shell);
  g_test_add_func ("/request/shell-syntax-gets-a-shell", test_shell_syntax_gets_a_shell);
  g_test_add_func ("/request/faults-are-named", test_faults_are_named);
  g_test_add_func ("/output/becomes-plain-text", test_output_becomes_plain_text);
  g_test_add_func ("/output/never-blocks-the-writer", test_unread_output_never_blocks_the_writer);
  return g_test_run ();
}
