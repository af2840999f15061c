/* The part of a call tree that is about waits. Private to this module. */
#pragma once

#include "analysis/functions.h"
#include "analysis/samples.h"

typedef struct {
  EmberNodeId node; /* where the stacks end */
  EmberWaitKind kind;
  guint64 time_ns;
} EmberCharge;

/* Gathers the waits of a top-down tree while it is made. All zeros is an empty one. */
typedef struct {
  GArray *charges;
  struct EmberLatestCharges {
    guint32 plus_one[2]; /* places in @charges: of blocked waits, and of runnable ones */
  } * latest;            /* by node */
} EmberCharger;

void ember_charger_add (EmberCharger *charger, const EmberCallTree *tree,
                        const EmberSampleWalk *walk, const EmberNodeId *nodes);
/* Fills in what @tree says of waits. Its self and total are complete. */
void ember_charger_finish (EmberCharger *charger, EmberCallTree *tree);
void ember_charger_clear (EmberCharger *charger);

/* By node of the top-down @tree or, given its @costs, by function: the EmberWaitKind to label it
 * with, or EMBER_N_WAIT_KINDS. Free it with g_free(). */
guint8 *ember_find_main_kinds (const EmberCallTree *tree, const EmberFunctionCosts *costs);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (EmberCharger, ember_charger_clear)
