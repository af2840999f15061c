#include "analysis/search.h"
#include "spell.h"

static GArray *
sorted (EmberCallTree *tree, EmberSortKey key, gboolean descending)
{
  g_autoptr (EmberFunctionCosts) costs = ember_function_costs_new (tree);

  return ember_function_costs_sort (costs, key, descending);
}

static void
test_recursion_counts_once (void)
{
  g_autoptr (EmberCallTree) tree =
      tree_from_text ("main;parse;list;parse;lex 3\nmain;emit 1", NULL);

  assert_functions (tree, sorted (tree, EMBER_SORT_SELF, TRUE),
                    "lex=3/3 emit=1/1 main=0/4 list=0/3 parse=0/3");
}

static void
test_functions_sort_by_each_key (void)
{
  g_autoptr (EmberCallTree) tree = tree_from_text ("b;z.so`a 1\nb;C 3", NULL);

  assert_functions (tree, sorted (tree, EMBER_SORT_TOTAL, FALSE), "a=1/1 C=3/3 b=0/4");
  assert_functions (tree, sorted (tree, EMBER_SORT_NAME, FALSE), "a=1/1 b=0/4 C=3/3");
  assert_functions (tree, sorted (tree, EMBER_SORT_MODULE, TRUE), "a=1/1 C=3/3 b=0/4");
}

static void
test_a_call_counts_once_however_often_it_recurs (void)
{
  g_autoptr (EmberCallTree) tree = tree_from_text ("main;f;f;f 4\nmain;f;g 2\nother;f 1", NULL);
  EmberFunctionId f = profile_function (tree->profile, "f");

  assert_functions (tree, ember_call_tree_get_callers (tree, f), "main=4/6 f=4/4 other=1/1");
  assert_functions (tree, ember_call_tree_get_callees (tree, f), "f=4/4 g=2/2");
}

static void
test_a_module_counts_once_when_it_is_entered_twice (void)
{
  g_autoptr (EmberCallTree) tree =
      tree_from_text ("main;libc.so`qsort;compare;libc.so`strcmp 3\nmain 1", NULL);

  /* A module's row bears its first function. */
  assert_functions (tree, ember_breakdown_by_module (tree), "qsort=3/3 main=1/4");
}

static void
test_a_line_costs_what_it_calls_and_inlines (void)
{
  g_autoptr (EmberCallTree) tree = tree_from_text ("f:1 1\nf:2>g:9 2\nf:3;f:3;f:1 4\nf 8", NULL);
  EmberFunctionId f = profile_function (tree->profile, "f");
  g_autoptr (GArray) rows = ember_breakdown_by_line (tree, &(EmberIdSet){ &f, 1 });
  const EmberLineRow expected[] = {
    { EMBER_NONE, 0, 8, 8 }, { 0, 1, 5, 5 }, { 0, 3, 0, 4 }, { 0, 2, 0, 2 }
  };

  g_assert_cmpmem (rows->data, rows->len * sizeof *expected, expected, sizeof expected);
}

static void
test_search_counts_a_sample_once (void)
{
  g_autoptr (EmberCallTree) tree =
      tree_from_text ("main;Parse;parse_int 3\nmain;emit 1\nmain;parse_unused 0", NULL);
  g_autoptr (EmberSearch) search = ember_search_new (tree, "PARSE", FALSE, NULL);

  g_assert_cmpuint (search->weight, ==, 3);
  g_assert_cmpuint (search->n_matches, ==, 2);
  g_assert_false (search->matches[profile_function (tree->profile, "emit")]);
}

static void
test_search_takes_text_literally_unless_asked (void)
{
  g_autoptr (EmberCallTree) tree = tree_from_text ("a.b( 1\naxb 2", NULL);
  g_autoptr (EmberSearch) plain = ember_search_new (tree, "a.b(", FALSE, NULL);
  g_autoptr (EmberSearch) regex = ember_search_new (tree, "^a.b$", TRUE, NULL);
  g_autoptr (EmberSearch) empty = ember_search_new (tree, "", FALSE, NULL);
  g_autoptr (GError) error = NULL;

  g_assert_cmpuint (plain->weight, ==, 1);
  g_assert_cmpuint (regex->weight, ==, 2);
  g_assert_cmpuint (empty->weight, ==, 0);
  g_assert_null (ember_search_new (tree, "a.b(", TRUE, &error));
  g_assert_cmpuint (error->domain, ==, G_REGEX_ERROR);
}

static void
test_a_function_is_found_by_the_closest_form_of_its_name (void)
{
  static const char *const known[] = {
    "parse",                                        /* 0 */
    "parse(int)",                                   /* 1 */
    "Json::read(char const*) const",                /* 2 */
    "Json::read(int (*)(char))",                    /* 3 */
    "void std::sort<std::pair<int, int> >(int*)",   /* 4 */
    "(anonymous namespace)::Less::operator()(int)", /* 5 */
    "Box<int>::operator<<(int)",                    /* 6 */
    "label[abi:cxx11](int)",                        /* 7 */
    "run(int)::{lambda()#1}::operator()() const",   /* 8 */
    "operator new(unsigned long)",                  /* 9 */
  };
  static const char *const cases[][2] = {
    { "parse", "0" },
    { "parse(int)", "1" },
    { "Json::read", "23" },
    { "read", "23" },
    { "read(char const*) const", "2" },
    { "std::sort", "4" },
    { "sort", "4" },
    { "Less::operator()", "5" },
    { "operator()", "58" },
    { "Box::operator<<", "6" },
    { "label", "7" },
    { "operator new", "9" },
    { "new", "" },
    { "ead", "" },
    { "run", "" },
    { "Json", "" },
    { "", "" },
  };
  g_autoptr (EmberNames) names = ember_names_new (1);

  for (gsize i = 0; i < G_N_ELEMENTS (known); i++)
    ember_names_add_function (names, &(EmberFunction){ .name = known[i], .module_name = "app" });
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GArray) found = ember_find_functions (names, cases[i][0]);
    g_autoptr (GString) ids = g_string_new (NULL);

    for (guint j = 0; j < found->len; j++)
      g_string_append_printf (ids, "%u", g_array_index (found, EmberFunctionId, j));
    g_test_message ("%s", cases[i][0]);
    g_assert_cmpstr (ids->str, ==, cases[i][1]);
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/costs/recursion-counts-once", test_recursion_counts_once);
  g_test_add_func ("/costs/functions-sort-by-each-key", test_functions_sort_by_each_key);
  g_test_add_func ("/costs/a-call-counts-once-however-often-it-recurs",
                   test_a_call_counts_once_however_often_it_recurs);
  g_test_add_func ("/costs/a-module-counts-once-when-it-is-entered-twice",
                   test_a_module_counts_once_when_it_is_entered_twice);
  g_test_add_func ("/costs/a-line-costs-what-it-calls-and-inlines",
                   test_a_line_costs_what_it_calls_and_inlines);
  g_test_add_func ("/costs/search-counts-a-sample-once", test_search_counts_a_sample_once);
  g_test_add_func ("/costs/search-takes-text-literally-unless-asked",
                   test_search_takes_text_literally_unless_asked);
  g_test_add_func ("/costs/a-function-is-found-by-the-closest-form-of-its-name",
                   test_a_function_is_found_by_the_closest_form_of_its_name);
  return g_test_run ();
}
