/* Two profiles as one, with a series for each side's samples, followed by one for its waits where
 * those are compared. Of waits, only the spans and stacks are kept. Private to this folder. */
#pragma once

#include "analysis/compare/comparison.h"

typedef struct {
  EmberModuleId of_side[EMBER_N_SIDES]; /* the first of its name there, or EMBER_NONE */
  gboolean same_build;                  /* so an address means the same on both sides */
  gboolean guessed;                     /* paired under two unrelated names */
} EmberJointModule;

typedef struct {
  EmberProfile *profile;
  EmberMetricId metric;

  /* From this side's ids to the joint ones. */
  EmberModuleId *modules;
  EmberFunctionId *functions;
  EmberProcessId *processes;
  EmberThreadId *threads;

  double square_unit;    /* what 1 stands for in the metric of squares */
  double typical_weight; /* of a sample; 0 where there are none */
} EmberJointSide;

typedef struct {
  EmberJointSide sides[EMBER_N_SIDES];
  EmberProfile *profile;
  GArray *modules; /* EmberJointModule, by joint id */
} EmberJoint;

/* The joint profile's metrics. Beside its weight each sample has the square of that, so whatever
 * adds up a cost can add up its variance too. */
#define EMBER_JOINT_WEIGHTS(side) ((EmberMetricId) (side))
#define EMBER_JOINT_SQUARES(side) ((EmberMetricId) (EMBER_N_SIDES + (side)))

/* Fills in @joint, which has only each side's profile and metric, and takes those references. */
void ember_joint_init (EmberJoint *joint);
void ember_joint_clear (EmberJoint *joint);

/* Its steps. The first adds the modules to joint->profile. */
void ember_joint_match_modules (EmberJoint *joint);
void ember_joint_match_functions (EmberJoint *joint, EmberNames *names);

static inline const EmberJointModule *
ember_joint_get_module (const EmberJoint *joint, EmberModuleId id)
{
  return &g_array_index (joint->modules, EmberJointModule, id);
}

/* Whether the module's unnamed functions count as one, because their addresses may have moved. */
static inline gboolean
ember_joint_module_pools_unnamed (const EmberJointModule *module)
{
  return !module->same_build && module->of_side[EMBER_BEFORE] != EMBER_NONE &&
         module->of_side[EMBER_AFTER] != EMBER_NONE;
}

struct _EmberComparer {
  EmberJoint joint;
  EmberAnalyzer *analyzer;
};

/* The tree of the squares of the weights on @side, top-down. */
const EmberCallTree *ember_comparison_get_squares (const EmberComparison *comparison,
                                                   EmberSide side);

GStrv ember_comparison_find_caveats (const EmberComparison *comparison);
