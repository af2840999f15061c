/* write-capture OUT [damaged|timeless] < TEXT: a capture with exactly the samples in TEXT, for what
 * no recording gives on demand. TEXT is as in profile-text.h, with %XX escapes in names. */
#include "store/store.h"
#include "support/profile-text.h"

static void
unescape (GStringChunk *strings, const char **name)
{
  g_autofree char *plain = g_uri_unescape_string (*name, NULL);

  *name = g_string_chunk_insert (strings, plain);
}

int
main (int argc, char **argv)
{
  g_autoptr (GStringChunk) strings = g_string_chunk_new (4096);
  g_autofree char *text = NULL;
  g_autoptr (GError) error = NULL;

  g_assert_cmpint (argc, >=, 2);
  g_assert_true (g_file_get_contents ("/dev/stdin", &text, NULL, NULL));

  g_autoptr (EmberProfile) profile = profile_from_text (text);
  for (EmberFunctionId id = 0; id < profile->names->n_functions; id++)
    unescape (strings, &profile->names->functions[id].name);
  for (EmberThreadId id = 0; id < profile->n_threads; id++)
    unescape (strings, &profile->threads[id].name);

  EmberProfile copy = *profile;
  if (g_strcmp0 (argv[2], "damaged") == 0) {
    static EmberDiagnostic lost = { EMBER_DIAGNOSTIC_LOST, 12 };
    static const char *warning = "Kernel stacks are missing.";

    copy.complete = FALSE;
    copy.diagnostics = &lost;
    copy.n_diagnostics = 1;
    copy.warnings = &warning;
    copy.n_warnings = 1;
  }
  copy.has_times = g_strcmp0 (argv[2], "timeless") != 0;

  ember_store_write (&copy, argv[1], &error);
  g_assert_no_error (error);
  return 0;
}
