#include "support/profile-text.h"

static void
test_stacks_share_their_prefix (void)
{
  g_autoptr (EmberProfile) profile =
      profile_from_text ("main;parse;lex 3\nmain;parse 1\nmain;parse;lex 2");

  g_assert_cmpuint (profile->n_stacks, ==, 3);
  g_assert_cmpuint (profile->series[0].stack[0], ==, profile->series[0].stack[2]);
  g_assert_cmpuint (profile->stacks[profile->series[0].stack[0]].parent, ==,
                    profile->series[0].stack[1]);
}

static void
test_ids_survive_growth (void)
{
  g_autoptr (EmberProfile) profile = ember_profile_new ();

  for (int round = 0; round < 2; round++)
    for (guint32 i = 0; i < 10000; i++)
      g_assert_cmpuint (ember_profile_add_frame (profile, i % 3, (guint64) (i / 3) << 12), ==, i);
  g_assert_cmpuint (profile->n_frames, ==, 10000);
}

static void
test_freezing_sorts_whole_rows (void)
{
  g_autoptr (EmberProfile) profile =
      profile_from_text ("a 1 time=30 cpu=4\nb 2 time=10\nc 3 time=10 cpu=2");
  const EmberSeries *series = &profile->series[0];

  g_assert_cmpmem (series->weights[0], 3 * sizeof (guint64), ((guint64[]){ 2, 3, 1 }),
                   3 * sizeof (guint64));
  g_assert_cmpmem (series->cpu, 3 * sizeof (EmberCpu), ((EmberCpu[]){ 0, 2, 4 }),
                   3 * sizeof (EmberCpu));
  g_assert_cmpmem (profile->cpus, 3 * sizeof (EmberCpu), series->cpu, 3 * sizeof (EmberCpu));
  g_assert_cmpuint (ember_series_find (series, 11), ==, 2);
  g_assert_cmpint (profile->duration_ns, ==, 31);
}

static void
test_namesakes_stay_apart (void)
{
  g_autoptr (EmberProfile) profile = profile_from_text ("init:1;libz.so`init;init:2 1");

  g_assert_cmpuint (profile->n_frames, ==, 3);
  g_assert_cmpuint (profile->names->n_functions, ==, 2);
  g_assert_cmpint (ember_module_get_origin (&profile->modules[0]), ==, EMBER_ORIGIN_OWN);
  g_assert_cmpint (ember_module_get_origin (&profile->modules[1]), ==, EMBER_ORIGIN_LIBRARY);
}

static void
test_names_become_utf8 (void)
{
  g_autoptr (EmberProfile) profile = ember_profile_new ();

  g_assert_cmpstr (ember_profile_intern (profile, "caf\xc3"), ==, "caf\xef\xbf\xbd");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/profile/stacks-share-their-prefix", test_stacks_share_their_prefix);
  g_test_add_func ("/profile/ids-survive-growth", test_ids_survive_growth);
  g_test_add_func ("/profile/freezing-sorts-whole-rows", test_freezing_sorts_whole_rows);
  g_test_add_func ("/profile/namesakes-stay-apart", test_namesakes_stay_apart);
  g_test_add_func ("/profile/names-become-utf8", test_names_become_utf8);
  return g_test_run ();
}
