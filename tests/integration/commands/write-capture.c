/* write-capture OUT [damaged|timeless|troubled] < TEXT: a capture with exactly the samples in TEXT,
 * for what no recording gives on demand. TEXT is as in profile-text.h, with %XX escapes in names.
 */
#include <math.h>

#include "store/store.h"
#include "support/profile-text.h"

static void
unescape (GStringChunk *strings, const char **name)
{
  g_autofree char *plain = g_uri_unescape_string (*name, NULL);

  *name = g_string_chunk_insert (strings, plain);
}

#define MS G_GINT64_CONSTANT (1000000)

/* Multiplexed counters, losses, throttling and a program's marks. */
static void
add_troubles (EmberProfile *profile)
{
  static EmberTotal totals[] = {
    { "cycles", 1000, 400, 100 },
    { "instructions", 6000, 400, 400 },
    { "branches", 0, 400, 0 },
    { "branch-misses", 7, 400, 400 },
  };
  static EmberGap gaps[] = {
    { 900 * MS, 950 * MS, 0, 2 },
    { 100 * MS, 200 * MS, 0, 5 },
    { 150 * MS, 300 * MS, 1, 5 },
  };
  static EmberDiagnostic diagnostics[] = {
    { EMBER_DIAGNOSTIC_LOST, 12 },
    { EMBER_DIAGNOSTIC_THROTTLED, 1 },
    { EMBER_DIAGNOSTIC_RING_BYTES, 1 << 20 },
    { EMBER_DIAGNOSTIC_RING_PEAK, 1 << 19 },
    { EMBER_DIAGNOSTIC_RECORDER_CPU, 15 * MS },
    { EMBER_DIAGNOSTIC_RECORDER_MEMORY, 12000000 },
  };
  static EmberTrack tracks[] = {
    { EMBER_TRACK_THROTTLED, NULL, 1, .process = EMBER_NONE },
    { EMBER_TRACK_PROGRAM, "queue", EMBER_NO_CPU, .process = 0 },
  };
  static gint64 times_ns[] = { 400 * MS, 500 * MS, 0, 600 * MS };
  static EmberTrackId owners[] = { 0, 0, 1, 1 };
  static double values[] = { 1, 0, 2.5, NAN };
  static EmberMarkKind kind = { "Gtk", "log", EMBER_LEVEL_WARNING };
  static const char *message = "Too late.";
  static guint32 zero = 0;

  profile->duration_ns = 1000 * MS;
  profile->totals = totals;
  profile->n_totals = G_N_ELEMENTS (totals);
  profile->gaps = gaps;
  profile->n_gaps = G_N_ELEMENTS (gaps);
  profile->diagnostics = diagnostics;
  profile->n_diagnostics = G_N_ELEMENTS (diagnostics);
  profile->tracks = tracks;
  profile->n_tracks = G_N_ELEMENTS (tracks);
  profile->points = (EmberPoints){ G_N_ELEMENTS (values), times_ns, owners, .value = values };
  profile->mark_kinds = &kind;
  profile->n_mark_kinds = 1;
  profile->marks = (EmberMarks){ 1, &times_ns[0], &times_ns[2], &zero, &zero, .message = &message };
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
  if (g_strcmp0 (argv[2], "troubled") == 0)
    add_troubles (&copy);
  copy.has_times = g_strcmp0 (argv[2], "timeless") != 0;

  ember_store_write (&copy, argv[1], &error);
  g_assert_no_error (error);
  return 0;
}
