#include "analysis/layout/spans.h"

static void
add_mark (EmberProfile *profile, EmberMarkKindId kind, gint64 time_ns, gint64 duration_ns)
{
  ember_marks_append (&profile->marks, kind, EMBER_NONE, time_ns, duration_ns, NULL);
}

static EmberMarkKindId
add_kind (EmberProfile *profile, const char *group, const char *name, EmberLogLevel level)
{
  return ember_profile_add_mark_kind (profile, &(EmberMarkKind){ group, name, level });
}

static void
test_stacking (void)
{
  g_autoptr (EmberProfile) profile = ember_profile_new ();
  EmberMarkKindId chatter = add_kind (profile, "app", "log", EMBER_LEVEL_DEBUG);
  EmberMarkKindId warning = add_kind (profile, "app", "log", EMBER_LEVEL_WARNING);
  EmberMarkKindId frame = add_kind (profile, "gtk", "frame", EMBER_LEVEL_NONE);
  EmberMarkKindId paint = add_kind (profile, "gtk", "paint", EMBER_LEVEL_NONE);
  g_autoptr (GString) text = g_string_new (NULL);

  add_mark (profile, paint, 10, 5);
  add_mark (profile, frame, 10, 20);
  add_mark (profile, paint, 15, 20);
  add_mark (profile, frame, 30, 10);
  add_mark (profile, frame, 32, 0);
  add_mark (profile, chatter, 1, 0);
  add_mark (profile, warning, 2, 0);
  ember_profile_freeze (profile);

  g_autoptr (GArray) rows = ember_mark_rows_list (profile);
  for (guint i = 0; i < rows->len; i++) {
    const EmberMarkRow *row = &g_array_index (rows, EmberMarkRow, i);

    g_string_append_printf (text, "%s %c", row->group, "smw"[row->sort]);
    for (guint place = 0; place < row->marks->len; place++)
      g_string_append_printf (text, " %d",
                              (int) ember_mark_row_get_end (row, &profile->marks, place));
    g_string_append (text, "; ");
  }
  g_assert_cmpstr (text->str, ==, "gtk s 30 40; gtk s 15 35; gtk m 33; app m 2; app w 3; ");
}

static void
test_none_is_lost_however_deep (void)
{
  g_autoptr (EmberProfile) profile = ember_profile_new ();
  EmberMarkKindId kind = add_kind (profile, "", "request", EMBER_LEVEL_NONE);
  guint n = 0;

  for (gint64 i = 0; i < 1000; i++)
    add_mark (profile, kind, i, 5000);
  ember_profile_freeze (profile);

  g_autoptr (GArray) rows = ember_mark_rows_list (profile);
  for (guint i = 0; i < rows->len; i++)
    n += g_array_index (rows, EmberMarkRow, i).marks->len;
  g_assert_cmpuint (rows->len, <, 32);
  g_assert_cmpuint (n, ==, 1000);
}

static void
test_a_slow_one_stands_out_of_a_crowd (void)
{
  g_autoptr (EmberProfile) profile = ember_profile_new ();
  EmberMarkKindId kind = add_kind (profile, "gtk", "frame", EMBER_LEVEL_NONE);
  g_autoptr (EmberQuery) query = ember_query_new ();
  const EmberLane lane = { .kind = EMBER_LANE_MARKS };

  for (gint64 t = 0; t < 100000; t += t == 40010 ? 10000 : 10)
    add_mark (profile, kind, t, t == 40010 ? 9990 : 4);
  profile->duration_ns = 100000;
  ember_profile_freeze (profile);

  g_autoptr (EmberActivity) activity = ember_activity_new (profile, NULL, query, NULL);
  g_autoptr (GArray) boxes = ember_mark_row_lay_out (ember_lane_get_marks (&lane, activity),
                                                     &profile->marks, 0, 100000, 100);
  const EmberMarkBox expected[] = { { 0, 41, EMBER_NONE },
                                    { 41, 50, 4001 },
                                    { 50, 100, EMBER_NONE } };
  g_assert_cmpmem (boxes->data, boxes->len * sizeof *expected, expected, sizeof expected);

  EmberSpan slow = ember_lane_find_span (&lane, activity, 40000, 41000);
  g_autoptr (EmberQuery) then = ember_span_follow (&slow, profile, query);
  g_assert_cmpint (then->from_ns, ==, 40010);
  g_assert_cmpint (then->to_ns, ==, 50000);
  g_assert_cmpint (ember_lane_find_span (&lane, activity, 5, 9).sort, ==, EMBER_SPAN_NONE);
  g_assert_cmpint (ember_lane_step (&lane, activity, 40010, FALSE, 1).start_ns, ==, 50010);
  g_assert_cmpint (ember_lane_step (&lane, activity, 40010, TRUE, 1).start_ns, ==, 40000);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/marks/stacking", test_stacking);
  g_test_add_func ("/marks/deep", test_none_is_lost_however_deep);
  g_test_add_func ("/marks/crowd", test_a_slow_one_stands_out_of_a_crowd);
  return g_test_run ();
}
