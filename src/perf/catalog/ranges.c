#include "perf/catalog/ranges.h"

#include <string.h>

GArray *
ember_ranges_parse (const char *text)
{
  g_autoptr (GArray) numbers = g_array_new (FALSE, FALSE, sizeof (int));
  g_auto (GStrv) ranges = g_strsplit (text, ",", -1);

  for (char **range = ranges; *range != NULL; range++) {
    char *dash = strchr (g_strstrip (*range), '-');
    guint64 first, last;

    if (dash != NULL)
      *dash = '\0';
    if (!g_ascii_string_to_unsigned (*range, 10, 0, G_MAXUINT16, &first, NULL) ||
        !g_ascii_string_to_unsigned (dash != NULL ? dash + 1 : *range, 10, first, G_MAXUINT16,
                                     &last, NULL) ||
        numbers->len > G_MAXUINT16)
      return NULL;
    for (int number = (int) first; number <= (int) last; number++)
      g_array_append_val (numbers, number);
  }
  return g_steal_pointer (&numbers);
}

gboolean
ember_ranges_contain (const GArray *numbers, int number)
{
  for (guint i = 0; i < numbers->len; i++)
    if (g_array_index (numbers, int, i) == number)
      return TRUE;
  return FALSE;
}
