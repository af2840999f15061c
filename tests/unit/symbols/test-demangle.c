#include "symbols/demangle.h"

static void
assert_shown (const char *symbol, const char *expected)
{
  g_autofree char *name = ember_demangle (symbol);

  g_assert_cmpstr (name, ==, expected);
}

static void
test_cplusplus (void)
{
  assert_shown ("_ZNK2ns5Class6methodEi", "ns::Class::method(int) const");
  assert_shown ("_Z5twiceIlET_S0_", "twice<long>(long)");
  assert_shown ("_Z5applyIiEvPFT_S0_E", "apply<int>(int (*)(int))");
  assert_shown ("_Z5labelB5cxx11v", "label()");
  assert_shown ("_ZL3fooi.isra.0.cold", "foo(int)");
  assert_shown ("_ZNSo5flushEv@@GLIBCXX_3.4", "std::ostream::flush()");
  assert_shown ("_Znot_mangled", "_Znot_mangled");
}

static void
test_rust (void)
{
  assert_shown ("_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write");
  assert_shown ("_ZN5alloc3vec12Vec$LT$T$GT$4push17h0123456789abcdefE.llvm.42",
                "alloc::vec::Vec<T>::push");
  assert_shown ("_RNvNtCs1234_7mycrate3foo3bar", "mycrate::foo::bar");
}

static void
test_suffixes (void)
{
  assert_shown ("parse.constprop.0.part.12.cold", "parse");
  assert_shown ("read@GLIBC_2.2.5", "read");
  /* These are functions of their own. */
  assert_shown ("main._omp_fn.1", "main._omp_fn.1");
  assert_shown ("main.colder", "main.colder");
  assert_shown (".cold", ".cold");
}

static void
test_long_name (void)
{
  g_autoptr (GString) symbol = g_string_new ("_ZN");

  for (int i = 0; i < 150; i++)
    g_string_append (symbol, "10namespaced");
  g_string_append (symbol, "Ev");

  g_autofree char *name = ember_demangle (symbol->str);
  g_assert_true (g_str_has_suffix (name, "namespaced::namespaced()"));
}

/* Each parameter is a pair of the one before it, so the name would have 2^34 parts. */
static void
test_exploding_name (void)
{
  static const char digits[] = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXY";
  g_autoptr (GString) symbol = g_string_new ("_Z1f1PIiiE");

  for (const char *digit = digits; *digit != '\0'; digit++)
    g_string_append_printf (symbol, "S_IS%c_S%c_E", *digit, *digit);
  assert_shown (symbol->str, symbol->str);
}

/* libiberty would take years over each, without a byte of output. */
static void
test_endless_names (void)
{
  static const char digits[] = "123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";
  static const char lifetimes[] = "_RNvMINtC1a1bFGzzzzzzzzzz_EuEu1f";
  g_autoptr (GString) pack = g_string_new ("_Z1fDp1bI1aIiiE");
  g_autoptr (GString) conversion = g_string_new ("_ZN1acviEv");

  for (const char *digit = digits; *digit != '\0'; digit++)
    g_string_append_printf (pack, "S0_IS%c_S%c_E", *digit, *digit);
  g_string_append_c (pack, 'E');
  for (int i = 0; i < 60; i++)
    g_string_replace (conversion, "i", "T_IiE", 1);

  assert_shown (lifetimes, lifetimes);
  assert_shown (pack->str, pack->str);
  assert_shown (conversion->str, conversion->str);
  assert_shown ("_ZN1acviEv", "a::operator int()");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/demangle/cplusplus", test_cplusplus);
  g_test_add_func ("/demangle/rust", test_rust);
  g_test_add_func ("/demangle/suffixes", test_suffixes);
  g_test_add_func ("/demangle/long-name", test_long_name);
  g_test_add_func ("/demangle/exploding-name", test_exploding_name);
  g_test_add_func ("/demangle/endless-names", test_endless_names);
  return g_test_run ();
}
