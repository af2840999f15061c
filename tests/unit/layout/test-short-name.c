#include "analysis/layout/short-name.h"

static void
test_lengths (void)
{
  static const char *const names[][EMBER_N_NAME_LENGTHS] = {
    { "sqlite3VdbeExec", "sqlite3VdbeExec", "sqlite3VdbeExec", "sqlite3VdbeExec" },
    { "std::vector<std::pair<int, int> >::push_back(int const&)", "std::vector<…>::push_back(…)",
      "std::…::push_back", "…push_back" },
    { "walk(tree_node*, bool (*)(int))", "walk(…)", "walk", "walk" },
    { "a::b::operator<<(int)", "a::b::operator<<(…)", "a::…::operator<<", "…operator<<" },
    { "less<int>::operator()(int, int)", "less<…>::operator()(…)", "less::operator()",
      "…operator()" },
    { "(anonymous namespace)::pass::run()", "(anonymous namespace)::pass::run()",
      "(anonymous namespace)::…::run", "…run" },
    { "<alloc::vec::Vec<T> as core::ops::Drop>::drop",
      "<alloc::vec::Vec<…> as core::ops::Drop>::drop", "alloc::…::drop", "…drop" },
    { "std::rt::start::{{closure}}", "std::rt::start::{{closure}}", "std::…::start::{{closure}}",
      "…start::{{closure}}" },
    { "main.(*Server).Serve", "main.(*Server).Serve", "main.(*Server).Serve",
      "main.(*Server).Serve" },
    { "libz.so.1+0x2f10", "libz.so.1+0x2f10", "libz.so.1+0x2f10", "…0x2f10" },
    { "broken<a(b", "broken<a(b", "broken<a(b", "broken<a(b" },
    { "", "", "", "" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (names); i++) {
    for (EmberNameLength length = 0; length < EMBER_N_NAME_LENGTHS; length++) {
      g_autofree char *shorter = ember_name_shorten (names[i][0], length);
      g_assert_cmpstr (shorter, ==, names[i][length]);
    }
  }
}

/* Names come from files that anyone may have written. */
static void
test_any_name_stays_valid (void)
{
  static const char *const parts[] = { "<", ">", "(", ")", ":", "::", "{", "é", "->", "operator" };
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);

  for (int round = 0; round < 20000; round++) {
    g_autoptr (GString) name = g_string_new (NULL);

    for (int n = g_rand_int_range (rand, 0, 10); n > 0; n--)
      g_string_append (name, parts[g_rand_int_range (rand, 0, G_N_ELEMENTS (parts))]);
    for (EmberNameLength length = 0; length < EMBER_N_NAME_LENGTHS; length++) {
      g_autofree char *shorter = ember_name_shorten (name->str, length);
      g_assert_true (g_utf8_validate (shorter, -1, NULL));
    }
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/short-name/lengths", test_lengths);
  g_test_add_func ("/short-name/any-name", test_any_name_stays_valid);
  return g_test_run ();
}
