/* Samples are taken to arrive at random. If a cost is the same on both sides, each of its samples
 * then falls on one side or the other like a coin that is loaded by the two sampling rates, and the
 * likelihood ratio of that binomial is the test. Unlike a test on the difference and its estimated
 * variance, it holds for a handful of samples and for rates that are far apart. */
#include "analysis/compare/noise.h"

#include <math.h>

#define FALSE_ALARMS 0.01

/* Samples of unequal weights tell as much as fewer that each weigh @sample_weights, by side.
 *
 * A handful of samples may have missed the heavy ones by chance, and so claim a precision that they
 * lack. Hence a side is never believed beyond what both together show, relative to their rates. */
static void
find_sample_weights (const EmberJoint *joint, const EmberEvidence *evidence, double *sample_weights)
{
  double relative_squares = 0;
  double weight = 0;

  for (EmberSide side = 0; side < EMBER_N_SIDES; side++) {
    double squares = (double) evidence[side].squares * joint->sides[side].square_unit;

    sample_weights[side] = 0;
    if (evidence[side].weight > 0) {
      sample_weights[side] = squares / (double) evidence[side].weight;
      relative_squares += squares / joint->sides[side].typical_weight;
      weight += (double) evidence[side].weight;
    }
  }
  for (EmberSide side = 0; side < EMBER_N_SIDES; side++)
    sample_weights[side] =
        MAX (sample_weights[side], joint->sides[side].typical_weight * relative_squares / weight);
}

static double
get_surprise (double observed, double expected)
{
  return observed > 0 ? observed * log (observed / expected) : 0;
}

static double
get_p_value (double cost_a, double sample_a, double cost_b, double sample_b)
{
  double n_a = cost_a / sample_a;
  double n = n_a + cost_b / sample_b;
  double expected_a = n * sample_b / (sample_a + sample_b);
  double expected_b = n * sample_a / (sample_a + sample_b);

  /* Counts are whole, so half a sample is given away. */
  double excess = copysign (MAX (fabs (n_a - expected_a) - 0.5, 0), n_a - expected_a);
  double surprise = get_surprise (expected_a + excess, expected_a) +
                    get_surprise (expected_b - excess, expected_b);
  return erfc (sqrt (MAX (surprise, 0)));
}

EmberChange
ember_judge_change (const EmberJoint *joint, EmberEvidence before, EmberEvidence after,
                    guint64 n_tests)
{
  EmberChange change = { before.weight, after.weight, FALSE };

  if (before.weight == after.weight)
    return change;

  double sample_weights[EMBER_N_SIDES];
  find_sample_weights (joint, (EmberEvidence[]){ before, after }, sample_weights);

  /* A side with no samples at all is taken to have been sampled like the other. */
  double sample_before = sample_weights[EMBER_BEFORE];
  double sample_after = sample_weights[EMBER_AFTER];
  change.significant =
      get_p_value ((double) before.weight, sample_before > 0 ? sample_before : sample_after,
                   (double) after.weight, sample_after > 0 ? sample_after : sample_before) <
      FALSE_ALARMS / (double) MAX (n_tests, 1);
  return change;
}
