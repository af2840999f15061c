#include "symbols/lines.h"

#include <string.h>
#include <unistd.h>

#define BUFFER_SIZE (1 << 16)

void
ember_read_lines (int fd, guint64 *offset, EmberLineFunc func, gpointer data)
{
  g_autofree char *buffer = g_malloc (BUFFER_SIZE);
  gboolean skipping = FALSE;
  guint64 position = *offset;
  gsize held = 0;
  gssize n;

  /* Strictly forwards: after any other seek, a file in /proc is generated again from its start. */
  while ((n = TEMP_FAILURE_RETRY (
              pread (fd, buffer + held, BUFFER_SIZE - held, (off_t) position))) > 0) {
    char *line = buffer, *end = buffer + held + n;

    position += (guint64) n;
    for (char *newline; (newline = memchr (line, '\n', (gsize) (end - line))); line = newline + 1) {
      *newline = '\0';
      if (!skipping)
        func (line, data);
      skipping = FALSE;
    }

    held = (gsize) (end - line);
    if (line > buffer)
      *offset = position - held;
    if (held == BUFFER_SIZE) {
      skipping = TRUE;
      held = 0;
    }
    memmove (buffer, line, held);
  }
}

gboolean
ember_take_hex (char **text, guint64 *value)
{
  char *at = *text + ((*text)[0] == '0' && ((*text)[1] | 0x20) == 'x' ? 2 : 0), *first = at;
  guint64 sum = 0;

  /* Not strtoull(), which would be a third of the time that the kernel's list takes. */
  for (; g_ascii_isxdigit (*at); at++)
    sum = sum >> 60 != 0 ? G_MAXUINT64 : sum << 4 | (guint) ((*at & 15) + (*at >> 6) * 9);
  if (at == first || (*at != ' ' && *at != '\t'))
    return FALSE;
  while (*at == ' ' || *at == '\t')
    at++;
  *value = sum;
  *text = at;
  return TRUE;
}
