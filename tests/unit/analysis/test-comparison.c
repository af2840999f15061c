#include <string.h>

#include "analysis/compare/line-changes.h"
#include "spell.h"

typedef struct {
  EmberProfile *before;
  EmberProfile *after;
  EmberComparison *comparison;
} Pair;

static void
pair_clear (Pair *pair)
{
  g_clear_pointer (&pair->comparison, ember_comparison_unref);
  ember_profile_unref (pair->before);
  ember_profile_unref (pair->after);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Pair, pair_clear)

static Pair
pair_of (const char *before, const char *after)
{
  return (Pair){ profile_from_text (before), profile_from_text (after), NULL };
}

/* @query is on the profile after, or NULL. */
static EmberComparison *
compare (Pair *pair, const EmberQuery *query)
{
  g_autoptr (EmberComparer) comparer = ember_comparer_new (pair->before, pair->after, NULL, NULL);
  g_autoptr (EmberQuery) plain = ember_query_new ();
  g_autoptr (EmberQuery) joint =
      ember_comparer_join_query (comparer, EMBER_AFTER, query != NULL ? query : plain);

  g_clear_pointer (&pair->comparison, ember_comparison_unref);
  return pair->comparison = ember_comparer_compare (comparer, joint, NULL);
}

static void
append_change (GString *text, EmberChange change)
{
  g_string_append_printf (text, "=%" G_GUINT64_FORMAT ">%" G_GUINT64_FORMAT " ", change.before,
                          change.after);
}

/* The functions with self cost, as "MODULE`NAME=BEFORE>AFTER". */
static void
assert_changes (const EmberComparison *comparison, const char *expected)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint32 i = 0; i < comparison->n_functions; i++) {
    const EmberFunctionChange *change = &comparison->functions[i];
    const EmberFunction *function = &comparison->both->profile->names->functions[change->function];

    if (change->self.before > 0 || change->self.after > 0) {
      g_string_append_printf (text, "%s`%s", function->module_name, function->name);
      append_change (text, change->self);
    }
  }
  g_assert_cmpstr (g_strchomp (text->str), ==, expected);
}

static void
assert_caveat (const EmberComparison *comparison, const char *part)
{
  g_assert_cmpuint (g_strv_length (comparison->caveats), ==, 1);
  g_assert_nonnull (strstr (comparison->caveats[0], part));
}

static void
the_tree_has_room_for_what_vanished_and_what_appeared (void)
{
  g_auto (Pair) pair = pair_of ("main;gone 4\nmain;kept 2", "main;kept 1\nmain;new 8");
  g_autoptr (EmberQuery) plain = ember_query_new ();
  g_autoptr (EmberQuery) inverted = ember_query_with_inverted (plain, TRUE);

  assert_tree (compare (&pair, NULL)->both, "main=0/14(gone=4/4 kept=2/2 new=8/8)");
  assert_tree (pair.comparison->sides[EMBER_BEFORE], "main=0/6(gone=4/4 kept=2/2)");
  assert_changes (pair.comparison, "app`new=0>8 app`gone=4>0 app`kept=2>1");
  g_assert_null (pair.comparison->caveats[0]);
  assert_tree (compare (&pair, inverted)->both,
               "gone=4/4(main=0/4) kept=2/2(main=0/2) new=8/8(main=0/8)");
}

static void
libraries_match_across_versions_but_not_across_names (void)
{
  g_auto (Pair) pair = pair_of ("libz.so.1`init 1\nlibssl-3.so`init 2\nlibold.so`a 7",
                                "libz.so.2.1`init 2\nlibssl-4.so`init 4\nlibnew.so`b 9");

  assert_changes (compare (&pair, NULL),
                  "libnew.so`b=0>9 libold.so`a=7>0 libssl-4.so`init=2>4 libz.so.2.1`init=1>2");
}

static void
renamed_programs_match_by_their_functions (void)
{
  g_auto (Pair) pair = pair_of ("cc`main;cc`lex 1 thread=cc/cc\nld`main;ld`link 2 thread=ld/ld",
                                "bind`main;bind`link 6 thread=bind/bind\n"
                                "compile`main;compile`lex 2 thread=compile/compile");
  g_autoptr (EmberQuery) plain = ember_query_new ();
  g_autoptr (EmberQuery) first_thread = ember_query_with_threads (plain, &(guint32){ 0 }, 1);

  assert_changes (compare (&pair, NULL), "bind`link=2>6 compile`lex=1>2");
  assert_changes (compare (&pair, first_thread), "bind`link=2>6");
  assert_caveat (pair.comparison, "bind is taken to be ld");
}

static void
programs_that_come_and_go_on_a_system_stay_apart (void)
{
  g_auto (Pair) pair = pair_of ("ls`main 1", "cat`main 2");
  EmberProperty target = { EMBER_PROPERTY_TARGET, "system" };

  assert_changes (compare (&pair, NULL), "cat`main=1>2");
  pair.after->properties = &target;
  pair.after->n_properties = 1;
  assert_changes (compare (&pair, NULL), "cat`main=0>2 ls`main=1>0");
}

static void
stand_ins_match_only_within_one_build (void)
{
  g_auto (Pair) pair = pair_of ("a`a+0x10 1\na`a+0x20 8", "b`b+0x20 1\nb`b+0x30 8");
  g_autoptr (EmberQuery) plain = ember_query_new ();
  g_autoptr (EmberQuery) focus =
      ember_query_with_transform (plain, &(EmberTransform){ EMBER_TRANSFORM_FOCUS, "b+0x20", "b" });

  pair.before->modules[0].build_id = "aa";
  pair.after->modules[0].build_id = "bb";
  assert_changes (compare (&pair, NULL), "b`[unnamed in b]=9>9");
  g_assert_nonnull (strstr (pair.comparison->caveats[1], "count as one"));
  assert_changes (compare (&pair, focus), "b`[unnamed in b]=9>9");

  pair.after->modules[0].build_id = "aa";
  assert_changes (compare (&pair, NULL), "b`b+0x30=0>8 b`b+0x20=8>1 b`b+0x10=1>0");
}

static void
declare (EmberProfile *profile, const char *name, const char *new_name, const char *path,
         guint32 line)
{
  EmberFunction *function = &profile->names->functions[profile_function (profile, name)];

  function->name = new_name;
  function->file = ember_names_add_file (profile->names, path);
  function->line = line;
}

static void
files_may_move_and_still_tell_namesakes_apart (void)
{
  g_auto (Pair) pair = pair_of ("a 1\nb 10\nc 100", "a 20\nb 2\nc 200");

  declare (pair.before, "a", "init", "/old/net/util.c", 1);
  declare (pair.before, "b", "init", "/old/disk/util.c", 1);
  declare (pair.before, "c", "run", "/old/main.c", 1);
  declare (pair.after, "a", "init", "/new/src/disk/util.c", 1);
  declare (pair.after, "b", "init", "/new/src/net/util.c", 1);
  declare (pair.after, "c", "run", "/new/src/run.c", 1);
  assert_changes (compare (&pair, NULL), "app`run=100>200 app`init=10>20 app`init=1>2");
}

static void
a_metric_must_be_on_both_sides_in_one_unit (void)
{
  g_auto (Pair) pair = pair_of ("f 1", "f 1");
  g_autoptr (GError) error = NULL;

  pair.before->metrics[0].unit = EMBER_UNIT_COUNT;
  g_assert_null (ember_comparer_new (pair.before, pair.after, NULL, &error));
  g_assert_nonnull (strstr (error->message, "count before, and nanoseconds after"));
  g_clear_error (&error);
  pair.before->metrics[0].name = "cycles";
  g_assert_null (ember_comparer_new (pair.before, pair.after, NULL, &error));
  g_assert_cmpstr (error->message, ==, "The capture before has no metric “cpu”. It has: cycles.");
}

static void
embed (EmberProfile **profile, const char *text, guint32 flags)
{
  g_autoptr (EmberProfile) bare = *profile;
  g_autoptr (EmberEmbedded) embedded = ember_embedded_new (bare->n_modules);
  g_autoptr (EmberSource) source =
      ember_source_new ("app.c", text, (guint32) strlen (text), flags, NULL);

  ember_embedded_add_source (embedded, source);
  *profile = ember_profile_with_embedded (bare, embedded);
}

/* The lines of f, as "LINE>LINE=BEFORE>AFTER". */
static void
assert_lines (const EmberComparison *comparison, gboolean by_text, const char *expected)
{
  g_autoptr (EmberLineChanges) changes = ember_line_changes_new (
      (EmberComparison *) comparison, profile_function (comparison->both->profile, "f"));
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; i < changes->n_lines; i++) {
    const EmberLineChange *line = &changes->lines[i];

    g_string_append_printf (text, "%u>%u", line->places[EMBER_BEFORE].line,
                            line->places[EMBER_AFTER].line);
    append_change (text, line->total);
  }
  g_assert_cmpstr (g_strchomp (text->str), ==, expected);
  g_assert_cmpint (changes->caveat == NULL, ==, by_text);
}

static void
lines_follow_their_function_down_a_file (void)
{
  g_auto (Pair) pair = pair_of ("f:11 1\nf:12;g 10\nf 7", "f:21 2\nf:22;g 5\nf:23 3\nf 7");

  declare (pair.before, "f", "f", "app.c", 10);
  declare (pair.after, "f", "f", "app.c", 20);
  assert_lines (compare (&pair, NULL), FALSE, "12>22=10>5 0>23=0>3 11>21=1>2 0>0=7>7");
}

static void
lines_follow_their_text_through_an_edit (void)
{
  g_auto (Pair) pair =
      pair_of ("f:2 1\nf:3 50\nf:4 20\nf:5 2\nf:6 9", "f:3 4\nf:4 1\nf:5 5\nf:6 2\nf:7 3");
  const char *edited = "\nf () {\n  cache ();\n    open ();\n  sort (b);\n  scan ();\n  end ();\n}";

  declare (pair.before, "f", "f", "app.c", 1);
  declare (pair.after, "f", "f", "app.c", 2);
  embed (&pair.before, "f () {\n  open ();\n  sort (a);\n  scan ();\n  end ();\n  log ();\n}", 0);
  embed (&pair.after, edited, 0);
  assert_lines (compare (&pair, NULL), TRUE, "3>5=50>5 4>6=20>2 6>0=9>0 0>3=0>4 5>7=2>3 2>4=1>1");

  embed (&pair.after, edited, EMBER_SOURCE_DIFFERS);
  assert_lines (compare (&pair, NULL), FALSE, "3>4=50>1 4>5=20>5 6>7=9>3 2>3=1>4 5>6=2>2");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/comparison/the-tree-has-room-for-what-vanished-and-what-appeared",
                   the_tree_has_room_for_what_vanished_and_what_appeared);
  g_test_add_func ("/comparison/libraries-match-across-versions-but-not-across-names",
                   libraries_match_across_versions_but_not_across_names);
  g_test_add_func ("/comparison/renamed-programs-match-by-their-functions",
                   renamed_programs_match_by_their_functions);
  g_test_add_func ("/comparison/programs-that-come-and-go-on-a-system-stay-apart",
                   programs_that_come_and_go_on_a_system_stay_apart);
  g_test_add_func ("/comparison/stand-ins-match-only-within-one-build",
                   stand_ins_match_only_within_one_build);
  g_test_add_func ("/comparison/files-may-move-and-still-tell-namesakes-apart",
                   files_may_move_and_still_tell_namesakes_apart);
  g_test_add_func ("/comparison/a-metric-must-be-on-both-sides-in-one-unit",
                   a_metric_must_be_on_both_sides_in_one_unit);
  g_test_add_func ("/comparison/lines-follow-their-function-down-a-file",
                   lines_follow_their_function_down_a_file);
  g_test_add_func ("/comparison/lines-follow-their-text-through-an-edit",
                   lines_follow_their_text_through_an_edit);
  return g_test_run ();
}
