#include "ui/recorder/request.h"

#include <glib/gi18n.h>

static gboolean
is_assignment (const char *word)
{
  const char *end = word;

  while (g_ascii_isalnum (*end) || *end == '_')
    end++;
  return end > word && *end == '=' && !g_ascii_isdigit (*word);
}

/* Whether a shell would do more with @command than split it into words. */
static gboolean
needs_shell (const char *command)
{
  char quote = '\0';

  for (const char *at = command; *at != '\0'; at++) {
    gboolean starts_word = at == command || g_ascii_isspace (at[-1]);

    if (*at == '\\' && quote != '\'' && at[1] != '\0')
      at++;
    else if (*at == quote)
      quote = '\0';
    else if (quote == '\0' && (*at == '\'' || *at == '"'))
      quote = *at;
    else if ((quote != '\'' && strchr ("$`", *at) != NULL) ||
             (quote == '\0' && (strchr ("|&;<>()*?[\n", *at) || (*at == '~' && starts_word))))
      return TRUE;
  }
  return is_assignment (command);
}

static gboolean
refuse (GError **error, const char *message)
{
  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT, message);
  return FALSE;
}

static gboolean
parse_command (EmberRequest *request, GError **error)
{
  const char *shell[] = { "/bin/sh", "-c", request->title, NULL };

  if (*request->title == '\0')
    return refuse (error, _ ("Type the command to record."));
  if (needs_shell (request->title))
    request->argv = g_strdupv ((char **) shell);
  else if (!g_shell_parse_argv (request->title, NULL, &request->argv, NULL))
    return refuse (error, *request->title == '#'
                              ? _ ("The command is only a comment.")
                              : _ ("The command has a quotation mark that is never closed."));
  return TRUE;
}

static gboolean
parse_environment (EmberRequest *request, const char *text, GError **error)
{
  g_autoptr (GError) fault = NULL;

  if (!g_shell_parse_argv (text, NULL, &request->environment, &fault))
    return g_error_matches (fault, G_SHELL_ERROR, G_SHELL_ERROR_EMPTY_STRING) ||
           refuse (error, _ ("The environment has a quotation mark that is never closed."));

  for (char **word = request->environment; *word != NULL; word++) {
    if (!is_assignment (*word)) {
      g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                   _ ("“%s” in the environment is not of the form NAME=VALUE."), *word);
      return FALSE;
    }
  }
  return TRUE;
}

char *
ember_request_expand_folder (const char *text)
{
  if (g_str_equal (text, "~") || g_str_has_prefix (text, "~/"))
    return g_build_filename (g_get_home_dir (), text + 1, NULL);
  return g_canonicalize_filename (text, NULL);
}

EmberRequest *
ember_request_new_command (const char *command, const char *directory, const char *environment,
                           GError **error)
{
  g_autoptr (EmberRequest) request = g_rc_box_new0 (EmberRequest);

  request->title = g_strstrip (g_strdup (command));
  request->directory = ember_request_expand_folder (directory);
  if (!parse_command (request, error) || !parse_environment (request, environment, error))
    return NULL;

  request->options.argv = (const char *const *) request->argv;
  request->options.environment = (const char *const *) request->environment;
  request->options.directory = request->directory;
  return g_steal_pointer (&request);
}

EmberRequest *
ember_request_new_process (gint32 pid, const char *name)
{
  EmberRequest *request = g_rc_box_new0 (EmberRequest);

  request->title = g_strdup_printf ("%s (%d)", name, pid);
  request->pid = pid;
  request->options.pids = &request->pid;
  request->options.n_pids = 1;
  return request;
}

EmberRequest *
ember_request_new_system (void)
{
  EmberRequest *request = g_rc_box_new0 (EmberRequest);

  request->title = g_strdup (_ ("Whole system"));
  request->options.whole_system = TRUE;
  return request;
}

static void
request_clear (gpointer data)
{
  EmberRequest *request = data;

  g_free (request->title);
  g_free (request->directory);
  g_strfreev (request->argv);
  g_strfreev (request->environment);
}

EmberRequest *
ember_request_ref (EmberRequest *request)
{
  return g_rc_box_acquire (request);
}

void
ember_request_unref (EmberRequest *request)
{
  g_rc_box_release_full (request, request_clear);
}
