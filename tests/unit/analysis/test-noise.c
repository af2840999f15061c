/* The test for significance, on simulated recordings whose truth is known. */
#include <math.h>

#include "analysis/compare/comparison.h"
#include "support/profile-text.h"

#define N_FUNCTIONS 200
#define N_TRIALS 200
#define HEAVIEST_NS 3e8 /* the nth function costs an nth of this */

typedef struct {
  double period_ns;
  double spread; /* weights lie within e to the plus or minus this of the period */
  double factor; /* on the cost of f2 */
} Recording;

static EmberProfile *
simulate (GRand *rand, Recording recording)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (int i = 0; i < N_FUNCTIONS; i++)
    g_string_append_printf (text, "f%d 0\n", i);

  EmberProfile *profile = profile_from_text (text->str);
  double mean_ns =
      recording.period_ns * (recording.spread > 0 ? sinh (recording.spread) / recording.spread : 1);
  for (EmberStackId stack = 0; stack < N_FUNCTIONS; stack++) {
    double expected = HEAVIEST_NS / (stack + 1) / mean_ns * (stack == 2 ? recording.factor : 1);

    while ((expected += log (1 - g_rand_double (rand))) > 0) {
      guint64 weight = (guint64) (recording.period_ns *
                                  exp (recording.spread * g_rand_double_range (rand, -1, 1)));
      ember_series_append (&profile->series[0], N_FUNCTIONS, 0, 0, stack, &weight);
    }
  }
  return profile;
}

typedef struct {
  guint blamed_f2;
  guint blamed_another;
  guint blamed_the_whole;
} Verdicts;

static Verdicts
try_often (Recording before, Recording after)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  g_autoptr (EmberQuery) query = ember_query_new ();
  Verdicts verdicts = { 0 };

  for (int trial = 0; trial < N_TRIALS; trial++) {
    g_autoptr (EmberProfile) first = simulate (rand, before);
    g_autoptr (EmberProfile) second = simulate (rand, after);
    g_autoptr (EmberComparer) comparer = ember_comparer_new (first, second, NULL, NULL);
    g_autoptr (EmberComparison) comparison = ember_comparer_compare (comparer, query, NULL);
    EmberFunctionId f2 = profile_function (comparison->both->profile, "f2");
    gboolean another = FALSE;

    for (guint32 i = 0; i < comparison->n_functions; i++)
      if (comparison->functions[i].function == f2)
        verdicts.blamed_f2 += comparison->functions[i].self.significant;
      else
        another |= comparison->functions[i].self.significant;
    verdicts.blamed_another += another;
    verdicts.blamed_the_whole += comparison->total.significant;
  }
  g_test_message ("of %d trials: f2 %u, another %u, the whole %u", N_TRIALS, verdicts.blamed_f2,
                  verdicts.blamed_another, verdicts.blamed_the_whole);
  return verdicts;
}

static void
assert_few_alarms (Recording before, Recording after)
{
  Verdicts verdicts = try_often (before, after);

  g_assert_cmpuint (verdicts.blamed_f2 + verdicts.blamed_another, <=, N_TRIALS / 50);
  g_assert_cmpuint (verdicts.blamed_the_whole, <=, N_TRIALS / 30);
}

static void
equal_costs_rarely_raise_an_alarm (void)
{
  assert_few_alarms ((Recording){ 1e6, 0, 1 }, (Recording){ 1e6, 0, 1 });
}

static void
nor_do_rates_far_apart (void)
{
  assert_few_alarms ((Recording){ 2e7, 0, 1 }, (Recording){ 2e5, 0, 1 });
}

static void
nor_do_uneven_weights (void)
{
  assert_few_alarms ((Recording){ 3e5, 3, 1 }, (Recording){ 3e5, 3, 1 });
}

static void
nor_do_both_together (void)
{
  assert_few_alarms ((Recording){ 3e6, 3, 1 }, (Recording){ 1e5, 3, 1 });
}

static void
a_function_five_times_cheaper_is_found (void)
{
  Verdicts verdicts = try_often ((Recording){ 1e6, 0, 1 }, (Recording){ 5e5, 0, 0.2 });

  g_assert_cmpuint (verdicts.blamed_f2, >=, N_TRIALS - N_TRIALS / 50);
  g_assert_cmpuint (verdicts.blamed_another, <=, N_TRIALS / 50);
}

static gboolean
differs (const char *text_before, const char *text_after, gboolean has_times)
{
  g_autoptr (EmberProfile) before = profile_from_text (text_before);
  g_autoptr (EmberProfile) after = profile_from_text (text_after);
  g_autoptr (EmberQuery) query = ember_query_new ();

  before->has_times = after->has_times = has_times;
  g_autoptr (EmberComparer) comparer = ember_comparer_new (before, after, NULL, NULL);
  g_autoptr (EmberComparison) comparison = ember_comparer_compare (comparer, query, NULL);
  return comparison->total.significant;
}

static void
one_heavy_sample_proves_nothing_but_a_sum_of_many_does (void)
{
  g_assert_false (differs ("f 1000\ng 1", "f 5000\ng 1", TRUE));
  g_assert_false (differs ("f 1000000000000000000", "f 9000000000000000000", TRUE));
  g_assert_true (differs ("f 1000\ng 1", "f 5000\ng 1", FALSE));
  g_assert_false (differs ("f 1000\ng 1", "f 1020\ng 1", FALSE));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/noise/equal-costs-rarely-raise-an-alarm", equal_costs_rarely_raise_an_alarm);
  g_test_add_func ("/noise/nor-do-rates-far-apart", nor_do_rates_far_apart);
  g_test_add_func ("/noise/nor-do-uneven-weights", nor_do_uneven_weights);
  g_test_add_func ("/noise/nor-do-both-together", nor_do_both_together);
  g_test_add_func ("/noise/a-function-five-times-cheaper-is-found",
                   a_function_five_times_cheaper_is_found);
  g_test_add_func ("/noise/one-heavy-sample-proves-nothing-but-a-sum-of-many-does",
                   one_heavy_sample_proves_nothing_but_a_sum_of_many_does);
  return g_test_run ();
}
