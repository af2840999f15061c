#include "analysis/format.h"
#include "analysis/text.h"

/* A figure does not outlive the expression that made it, and g_assert_cmpstr() is several. */
static void
assert_figure (EmberFigure figure, const char *expected)
{
  g_assert_cmpstr (figure.text, ==, expected);
}

static void
test_three_digits_are_shown_even_when_rounding_carries (void)
{
  assert_figure (ember_format_duration (0), "0 s");
  assert_figure (ember_format_duration (999), "999 ns");
  assert_figure (ember_format_duration (9996), "10.0 µs");
  assert_figure (ember_format_duration (975000000), "975 ms");
  assert_figure (ember_format_duration (999600000), "1.00 s");
  assert_figure (ember_format_duration (-1430000000), "-1.43 s");
  assert_figure (ember_format_duration (86400000000000), "86400 s");
  assert_figure (ember_format_weight (412000000, EMBER_UNIT_BYTES), "412 MB");
}

static void
test_counts_are_exact (void)
{
  assert_figure (ember_format_weight (999999, EMBER_UNIT_COUNT), "999999");
  assert_figure (ember_format_weight (291177942, EMBER_UNIT_COUNT), "291 M");
  assert_figure (ember_format_weight (1432360057, EMBER_UNIT_COUNT), "1.43 G");
  assert_figure (ember_format_count (G_MAXUINT64), "18446744073709551615");
}

static void
test_a_share_never_rounds_to_all_or_nothing (void)
{
  assert_figure (ember_format_share (27, 100), "27.0%");
  assert_figure (ember_format_share (0, 5), "0.0%");
  assert_figure (ember_format_share (0, 0), "0.0%");
  assert_figure (ember_format_share (5, 5), "100.0%");
  assert_figure (ember_format_share (1, G_MAXUINT64), "<0.1%");
  assert_figure (ember_format_share (G_MAXUINT64 - 1, G_MAXUINT64), ">99.9%");
}

static void
test_a_time_has_the_digits_of_its_step (void)
{
  assert_figure (ember_format_time (2000000000, 1000000000), "2 s");
  assert_figure (ember_format_time (1400000000, 200000000), "1.4 s");
  assert_figure (ember_format_time (1400000000, 50000000), "1.40 s");
  assert_figure (ember_format_time (1, 0), "0.000000001 s");
}

static void
test_control_characters_and_stray_bytes_are_spelt_out (void)
{
  g_autofree char *text = ember_text_printable ("é\033[2J\n\xc2\x9b\xe2\x80\xa8\xff\xe2\x80");

  g_assert_cmpstr (text, ==, "é\\x1b[2J\\x0a\\u009b\\u2028\\xff\\xe2\\x80");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/figures/three-digits-are-shown-even-when-rounding-carries",
                   test_three_digits_are_shown_even_when_rounding_carries);
  g_test_add_func ("/figures/counts-are-exact", test_counts_are_exact);
  g_test_add_func ("/figures/a-share-never-rounds-to-all-or-nothing",
                   test_a_share_never_rounds_to_all_or_nothing);
  g_test_add_func ("/figures/a-time-has-the-digits-of-its-step",
                   test_a_time_has_the_digits_of_its_step);
  g_test_add_func ("/figures/control-characters-and-stray-bytes-are-spelt-out",
                   test_control_characters_and_stray_bytes_are_spelt_out);
  return g_test_run ();
}
