#include "cli/output.h"

#include <glib/gi18n.h>
#include <string.h>
#include <sys/ioctl.h>

#include "analysis/text.h"

#define MAX_PARAGRAPH_WIDTH 100

G_GNUC_PRINTF (3, 0)
static void
print_formatted (FILE *out, const char *lead, const char *format, va_list args)
{
  g_autofree char *text = g_strdup_vprintf (format, args);
  g_autofree char *printable = ember_text_printable (text);

  /* Keeps the two streams in order where they go to one place. */
  if (out == stderr)
    fflush (stdout);
  fprintf (out, "%s%s\n", lead, printable);
}

void
ember_print_line (FILE *out, const char *format, ...)
{
  va_list args;

  va_start (args, format);
  print_formatted (out, "", format, args);
  va_end (args);
}

void
ember_print_notice (const char *format, ...)
{
  va_list args;

  va_start (args, format);
  print_formatted (stderr, "emberline: ", format, args);
  va_end (args);
}

void
ember_print_warning (const char *format, ...)
{
  va_list args;

  va_start (args, format);
  print_formatted (stderr, _ ("emberline: warning: "), format, args);
  va_end (args);
}

gsize
ember_text_width (const char *text)
{
  gsize width = 0;

  for (; *text != '\0'; text = g_utf8_next_char (text)) {
    gunichar character = g_utf8_get_char (text);
    width += g_unichar_iszerowidth (character) ? 0U : g_unichar_iswide (character) ? 2U : 1U;
  }
  return width;
}

void
ember_print_paragraph (FILE *out, const char *lead, const char *text)
{
  g_autofree char *printable = ember_text_printable (text);
  g_auto (GStrv) words = g_strsplit (printable, " ", -1);
  struct winsize terminal;
  gboolean wraps = ioctl (fileno (out), TIOCGWINSZ, &terminal) == 0 && terminal.ws_col > 0;
  gsize limit = wraps ? MIN (terminal.ws_col, MAX_PARAGRAPH_WIDTH) : G_MAXSIZE;
  gsize indent = ember_text_width (lead);
  gsize column = indent;

  fputs (lead, out);
  for (char **word = words; *word != NULL; word++) {
    gsize width = ember_text_width (*word);

    if (word > words && column + 1 + width > limit) {
      fprintf (out, "\n%*s", (int) indent, "");
      column = indent;
    } else if (word > words) {
      fputc (' ', out);
      column++;
    }
    fputs (*word, out);
    column += width;
  }
  fputc ('\n', out);
}

void
ember_print_json_strings (FILE *out, const GPtrArray *texts)
{
  fputc ('[', out);
  for (guint i = 0; i < texts->len; i++) {
    fputs (i > 0 ? ", " : "", out);
    ember_print_json_string (out, texts->pdata[i]);
  }
  fputc (']', out);
}
