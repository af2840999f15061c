/* name-offsets [OPTION...] PATH: names the hexadecimal file offsets on standard input, as if a
 * profile had them as frames. It lets tests check every instruction, not only the sampled ones.
 *
 * Prints the module's EmberNaming, and then a line for each offset. Each function of its chain has
 * five fields, separated by tabs: id, name, the file that declares it, file, line. */
#include <signal.h>
#include <stdio.h>

#include "symbols/symbolizer.h"

static void
print_field (const char *text)
{
  g_autofree char *escaped = g_strescape (text, NULL);

  printf ("%s\t", escaped);
}

static void
print_names (const EmberNames *names)
{
  printf ("%d\n", names->naming[0]);
  for (EmberFrameId frame = 0; frame < names->n_frames; frame++) {
    guint32 length;
    const EmberLocation *chain = ember_names_get_chain (names, frame, &length);

    for (guint32 i = 0; i < length; i++) {
      const EmberFunction *function = &names->functions[chain[i].function];

      printf ("%u\t", chain[i].function);
      print_field (function->name);
      print_field (function->file != EMBER_NONE ? names->files[function->file] : "");
      print_field (chain[i].file != EMBER_NONE ? names->files[chain[i].file] : "");
      printf ("%u%c", chain[i].line, i + 1 < length ? '\t' : '\n');
    }
  }
}

static gpointer
cancel_on_signal (gpointer cancellable)
{
  sigset_t signals;
  int number;

  sigemptyset (&signals);
  sigaddset (&signals, SIGUSR1);
  sigwait (&signals, &number);
  g_cancellable_cancel (cancellable);
  return NULL;
}

/* SIGUSR1 cancels it. */
static GCancellable *
new_cancellable (void)
{
  GCancellable *cancellable = g_cancellable_new ();
  sigset_t signals;

  sigemptyset (&signals);
  sigaddset (&signals, SIGUSR1);
  pthread_sigmask (SIG_BLOCK, &signals, NULL);
  g_thread_unref (g_thread_new ("cancel", cancel_on_signal, g_object_ref (cancellable)));
  return cancellable;
}

int
main (int argc, char **argv)
{
  g_autoptr (GOptionContext) context = g_option_context_new ("PATH");
  g_autoptr (GError) error = NULL;
  g_auto (GStrv) directories = NULL;
  g_autofree char *sysroot = NULL;
  g_autofree char *build_id = NULL;
  gboolean download = FALSE;
  gint64 size = 0, mtime_ns = 0;
  const GOptionEntry entries[] = {
    { "symbols", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &directories, NULL, NULL },
    { "sysroot", 0, 0, G_OPTION_ARG_FILENAME, &sysroot, NULL, NULL },
    { "debuginfod", 0, 0, G_OPTION_ARG_NONE, &download, NULL, NULL },
    { "build-id", 0, 0, G_OPTION_ARG_STRING, &build_id, NULL, NULL },
    { "size", 0, 0, G_OPTION_ARG_INT64, &size, NULL, NULL },
    { "mtime-ns", 0, 0, G_OPTION_ARG_INT64, &mtime_ns, NULL, NULL },
    G_OPTION_ENTRY_NULL,
  };

  g_option_context_add_main_entries (context, entries, NULL);
  if (!g_option_context_parse (context, &argc, &argv, NULL) || argc != 2)
    return 2;

  g_autoptr (EmberProfile) profile = ember_profile_new ();
  EmberModule module = {
    .path = argv[1], .build_id = build_id, .size = (guint64) size, .mtime_ns = mtime_ns
  };
  EmberModuleId id = ember_profile_add_module (profile, &module);
  for (char line[32]; fgets (line, sizeof line, stdin) != NULL;)
    ember_profile_add_frame (profile, id, g_ascii_strtoull (line, NULL, 16));
  ember_profile_freeze (profile);

  EmberSymbolOptions options = { (const char *const *) directories, sysroot, download };
  g_autoptr (GCancellable) cancellable = new_cancellable ();
  g_autoptr (EmberSymbolizer) symbolizer = ember_symbolizer_new (&options);
  g_autoptr (EmberNames) names =
      ember_symbolizer_name (symbolizer, profile, NULL, NULL, cancellable, &error);
  if (names == NULL) {
    fprintf (stderr, "%s\n", error->message);
    return 1;
  }
  print_names (names);
  return 0;
}
