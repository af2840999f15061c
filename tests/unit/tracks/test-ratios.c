/* Which counts go together, and how tracks and ratios read. */
#include <math.h>

#include "analysis/ratios.h"
#include "analysis/tracks.h"
#include "support/profile-text.h"

static EmberProfile *
profile_of_events (const char *names)
{
  g_auto (GStrv) events = g_strsplit (names, " ", -1);
  g_autoptr (GString) text = g_string_new (NULL);

  for (char **event = events; *event != NULL; event++)
    g_string_append_printf (text, "main 1 event=%s\n", *event);
  return profile_from_text (text->str);
}

static void
test_pairs (void)
{
  static const char *const cases[][2] = {
    { "instructions cpu-cycles", "instructions_per_cycle=instructions÷cpu-cycles " },
    { "instructions cycles:u", "" },
    { "instructions:k cycles:u cycles:kpp", "instructions_per_cycle:k=instructions:k÷cycles:kpp " },
    { "instructions:uk cycles:P", "instructions_per_cycle=instructions:uk÷cycles:P " },
    { "cpu/instructions,period=9/u cycles/freq=9/u",
      "instructions_per_cycle:u=cpu/instructions,period=9/u÷cycles/freq=9/u " },
    { "cpu/instructions,cmask=1/ cycles", "" },
    { "cpu_core/instructions/ cpu_atom/cycles/ cycles", "" },
    { "cpu_atom/cycles:u/ cpu_atom/instructions/u cpu_core/cycles/u",
      "cpu_atom/instructions_per_cycle:u=cpu_atom/instructions/u÷cpu_atom/cycles:u/ " },
    { "cache-misses instructions cache-references",
      "cache_miss_rate=cache-misses÷cache-references " },
    { "branch-misses instructions",
      "branch_misses_per_1000_instructions=branch-misses÷instructions " },
    { "LLC-loads LLC-load-misses dTLB-load-misses", "llc_miss_rate=LLC-load-misses÷LLC-loads " },
    { "/ // a/b : cycles:x sched:cycles instructions/", "" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (EmberProfile) profile = profile_of_events (cases[i][0]);
    g_autoptr (GArray) ratios = ember_find_ratios (profile);
    g_autoptr (GString) found = g_string_new (NULL);

    for (guint r = 0; r < ratios->len; r++) {
      const EmberRatio *ratio = &g_array_index (ratios, EmberRatio, r);
      g_string_append_printf (found, "%s=%s÷%s ", ratio->name,
                              profile->metrics[ratio->numerator].name,
                              profile->metrics[ratio->denominator].name);
    }
    g_assert_cmpstr (found->str, ==, cases[i][1]);
  }
}

static void
assert_reads (const EmberRatio *ratio, EmberSum numerator, EmberSum denominator, const char *text)
{
  EmberFigure figure =
      ember_ratio_format (ratio, ember_ratio_compute (ratio, numerator, denominator));

  g_assert_cmpstr (figure.text, ==, text);
}

static void
test_values (void)
{
  EmberRatio ratio = { .style = EMBER_RATIO_SHARE, .min_samples = 10 };

  assert_reads (&ratio, (EmberSum){ 27, 10 }, (EmberSum){ 1000, 10 }, "2.70%");
  assert_reads (&ratio, (EmberSum){ 1, 10 }, (EmberSum){ 1000000, 10 }, "<0.01%");
  assert_reads (&ratio, (EmberSum){ 27, 10 }, (EmberSum){ 0, 10 }, "–");
  assert_reads (&ratio, (EmberSum){ 27, 9 }, (EmberSum){ 1000, 99 }, "–");

  /* A counter that stood still has no samples, and yet it was read. */
  ratio.read_together = TRUE;
  assert_reads (&ratio, (EmberSum){ 0, 0 }, (EmberSum){ 1000, 10 }, "0.00%");
  assert_reads (&ratio, (EmberSum){ 27, 9 }, (EmberSum){ 1000, 9 }, "–");
  ratio.style = EMBER_RATIO_PER_THOUSAND;
  assert_reads (&ratio, (EmberSum){ 27, 10 }, (EmberSum){ 1000, 10 }, "27.0");
}

static void
test_track_figures (void)
{
  static const struct {
    EmberTrackUnit unit;
    double value;
    const char *text;
  } cases[] = {
    { EMBER_TRACK_UNIT_HERTZ, 2.4e9, "2.40 GHz" },
    { EMBER_TRACK_UNIT_BYTES_PER_SECOND, 12.5e6, "12.5 MB/s" },
    { EMBER_TRACK_UNIT_WATTS, 0.25, "250 mW" },
    { EMBER_TRACK_UNIT_WATTS, 45, "45.0 W" },
    { EMBER_TRACK_UNIT_CELSIUS, -5, "-5.0 °C" },
    { EMBER_TRACK_UNIT_PERCENT, 35, "35%" },
    { EMBER_TRACK_UNIT_NONE, 0.125, "0.125" },
    { EMBER_TRACK_UNIT_BYTES, NAN, "–" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree char *text = ember_format_track_value (cases[i].unit, cases[i].value);
    g_assert_cmpstr (text, ==, cases[i].text);
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/ratios/pairs", test_pairs);
  g_test_add_func ("/ratios/values", test_values);
  g_test_add_func ("/tracks/figures", test_track_figures);
  return g_test_run ();
}
