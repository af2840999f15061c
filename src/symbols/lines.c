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
  char *end;

  if (!g_ascii_isxdigit (**text))
    return FALSE;
  *value = g_ascii_strtoull (*text, &end, 16);
  *text = end + strspn (end, " \t");
  return *text > end;
}
