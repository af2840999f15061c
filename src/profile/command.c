#include "profile/command.h"

#include <string.h>

char *
ember_quote_command (const char *const *argv)
{
  GString *text = g_string_new (NULL);

  for (const char *const *word = argv; *word != NULL; word++) {
    gboolean is_plain =
        **word != '\0' &&
        (*word)[strspn (*word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "+,-./:=@_%")] == '\0';
    g_autofree char *quoted = is_plain ? g_strdup (*word) : g_shell_quote (*word);
    g_string_append_printf (text, "%s%s", word == argv ? "" : " ", quoted);
  }
  return g_string_free (text, FALSE);
}
