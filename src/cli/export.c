/* emberline export */
#include "export/export.h"

#include <signal.h>
#include <sys/stat.h>

#include "cli/command.h"
#include "cli/input.h"
#include "cli/interrupt.h"
#include "cli/query-options.h"
#include "cli/summary.h"

typedef struct {
  char *path;
  char *format_name;
  char *output; /* NULL for standard output */
  gboolean force;
  gboolean no_source;
  EmberQueryOptions query;
  EmberInputOptions input;
  const EmberExportFormat *format; /* NULL for a capture, which the document writes */
} Options;

static void
options_clear (Options *options)
{
  g_free (options->path);
  g_free (options->format_name);
  g_free (options->output);
  ember_query_options_clear (&options->query);
  ember_input_options_clear (&options->input);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Options, options_clear)

static gboolean
choose_format (Options *options, GError **error)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();

  g_strv_builder_add (builder, "ember");
  for (const EmberExportFormat *format = ember_export_get_formats (); format->name != NULL;
       format++)
    g_strv_builder_add (builder, format->name);

  g_auto (GStrv) names = g_strv_builder_end (builder);
  if (options->format_name == NULL) {
    g_autofree char *list = g_strjoinv (", ", names);
    return ember_usage_error (error, _ ("--format is needed. It is one of: %s."), list);
  }
  options->format = ember_export_find_format (options->format_name);
  return ember_command_choose ("--format", options->format_name, (const char *const *) names,
                               error) >= 0;
}

static gboolean
parse (Options *options, char **argv, GError **error)
{
  const GOptionEntry entries[] = {
    { "format", 0, 0, G_OPTION_ARG_FILENAME, &options->format_name,
      N_ ("folded for flame graph scripts, or ember to keep added symbols"), N_ ("FORMAT") },
    { "output", 'o', 0, G_OPTION_ARG_FILENAME, &options->output,
      N_ ("Write to this file instead of standard output"), N_ ("OUT") },
    { "force", 0, 0, G_OPTION_ARG_NONE, &options->force, N_ ("Replace OUT if it exists"), NULL },
    { "no-source", 0, 0, G_OPTION_ARG_NONE, &options->no_source,
      N_ ("Leave source text out, for sharing"), NULL },
    G_OPTION_ENTRY_NULL,
  };
  g_autoptr (GOptionContext) context =
      ember_command_new_context (N_ ("FILE"), N_ ("Writes a capture in another format."), entries);

  ember_query_options_add (&options->query, context);
  ember_input_options_add (&options->input, context);
  options->path = ember_command_parse_file (context, argv, error);
  if (options->path == NULL || !choose_format (options, error))
    return FALSE;

  if (g_strcmp0 (options->output, "-") == 0)
    g_clear_pointer (&options->output, g_free);
  if (options->format == NULL && options->output == NULL)
    return ember_usage_error (error, _ ("--format ember needs a file to write: -o OUT."));
  if (options->format == NULL && ember_query_options_given (&options->query))
    return ember_usage_error (error,
                              _ ("--format ember writes the whole capture, and takes no filters."));
  return ember_query_options_check (&options->query, error);
}

/* Before the input is opened, which may mean a long download. */
static gboolean
check_output (const Options *options, GError **error)
{
  struct stat output;
  struct stat input;

  if (options->output == NULL || stat (options->output, &output) != 0)
    return TRUE;
  if (!S_ISREG (output.st_mode))
    return options->format != NULL ||
           ember_failure (error, _ ("Cannot write a capture to “%s”, which is not a regular file."),
                          options->output);
  if (options->format != NULL && stat (options->path, &input) == 0 &&
      input.st_dev == output.st_dev && input.st_ino == output.st_ino)
    return ember_failure (
        error, _ ("“%s” is the file being read, and would be lost. Choose another name."),
        options->output);
  return options->force ||
         ember_failure (error, _ ("“%s” already exists. Use --force to replace it."),
                        options->output);
}

static gboolean
export_query (const Options *options, EmberProfile *profile, GError **error)
{
  g_autoptr (EmberQuery) query = ember_query_options_resolve (&options->query, profile, error);

  if (query == NULL)
    return FALSE;

  g_autoptr (EmberAnalyzer) analyzer = ember_analyzer_new (profile);
  if (options->output != NULL) {
    /* So that Ctrl+C leaves no half-written file behind. */
    g_autoptr (EmberInterrupt) interrupt = ember_interrupt_new ();
    if (!ember_export_to_file (options->format, analyzer, query, options->output, options->force,
                               interrupt->cancellable, error))
      return FALSE;
  } else if (!options->format->write (analyzer, query, stdout, NULL, error)) {
    return FALSE;
  }

  g_autoptr (EmberQuery) upright = ember_query_with_inverted (query, FALSE);
  g_autoptr (EmberCallTree) tree = ember_analyzer_build_tree (analyzer, upright, NULL);
  ember_warn_about_quality (tree);
  return TRUE;
}

int
ember_command_export (char **argv, GError **error)
{
  g_auto (Options) options = { 0 };

  if (!parse (&options, argv, error))
    return EMBER_EXIT_USAGE;
  if (!check_output (&options, error))
    return EMBER_EXIT_FAILURE;

  g_autoptr (EmberDocument) document = ember_input_open (&options.input, options.path, error);
  if (document == NULL)
    return EMBER_EXIT_FAILURE;

  if (options.no_source)
    ember_document_withhold_source (document);

  /* A limit on file sizes is then a write error like any other. */
  signal (SIGXFSZ, SIG_IGN);

  g_autoptr (EmberProfile) profile = ember_document_ref_profile (document);
  gboolean written = options.format != NULL
                         ? export_query (&options, profile, error)
                         : ember_document_save_as (document, options.output, error);
  return written ? EMBER_EXIT_SUCCESS : EMBER_EXIT_FAILURE;
}
