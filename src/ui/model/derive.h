/* Keeps a widget up to date with something that is slow to work out from the tree on screen. */
#pragma once

#include "ui/model/view-state.h"

typedef struct {
  gboolean follows_selection;
  /* On a worker. */
  gpointer (*compute) (EmberFunctionCosts *costs, EmberFunctionId selected);
  /* On the main loop, which then owns @result. It is always of the profile on screen. */
  void (*show) (gpointer owner, gpointer result);
  GDestroyNotify free;
} EmberDerivation;

/* Lasts until @owner is disposed. One worker runs at a time, and the newest tree comes next. */
void ember_derive (EmberViewState *state, gpointer owner, const EmberDerivation *derivation);
