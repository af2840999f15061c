#include "ui/model/derive.h"

typedef struct {
  EmberViewState *state;
  GObject *owner; /* NULL once it has gone */
  const EmberDerivation *derivation;

  EmberFunctionCosts *costs; /* what the worker is on; NULL while there is none */
  EmberFunctionId selected;
  gboolean outdated;
} Follower;

static void update (Follower *self);

static void
follower_free (Follower *self)
{
  g_object_unref (self->state);
  g_free (self);
}

static void
compute_on_worker (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  const Follower *self = data;

  g_task_return_pointer (task, self->derivation->compute (self->costs, self->selected), NULL);
}

static void
on_computed (GObject *source, GAsyncResult *task, gpointer data)
{
  Follower *self = data;
  g_autoptr (EmberFunctionCosts) costs = g_steal_pointer (&self->costs);
  gpointer result = g_task_propagate_pointer (G_TASK (task), NULL);

  if (self->owner != NULL && costs->tree->profile == ember_view_state_get_profile (self->state))
    self->derivation->show (self->owner, result);
  else
    self->derivation->free (result);

  if (self->owner == NULL)
    follower_free (self);
  else if (self->outdated)
    update (self);
}

static void
update (Follower *self)
{
  EmberFunctionCosts *costs = ember_view_state_get_functions (self->state);
  g_autoptr (GTask) task = NULL;

  self->outdated = self->costs != NULL;
  if (self->outdated || costs == NULL)
    return;

  self->costs = ember_function_costs_ref (costs);
  self->selected = ember_view_state_get_selected (self->state);
  task = g_task_new (NULL, NULL, on_computed, self);
  g_task_set_task_data (task, self, NULL);
  g_task_run_in_thread (task, compute_on_worker);
}

static void
on_owner_gone (gpointer data, GObject *owner)
{
  Follower *self = data;

  self->owner = NULL;
  g_signal_handlers_disconnect_by_data (self->state, self);
  if (self->costs == NULL)
    follower_free (self);
}

void
ember_derive (EmberViewState *state, gpointer owner, const EmberDerivation *derivation)
{
  Follower *self = g_new0 (Follower, 1);

  self->state = g_object_ref (state);
  self->owner = owner;
  self->derivation = derivation;
  g_object_weak_ref (owner, on_owner_gone, self);

  g_signal_connect_swapped (state, "tree-changed", G_CALLBACK (update), self);
  if (derivation->follows_selection)
    g_signal_connect_swapped (state, "selection-changed", G_CALLBACK (update), self);
  update (self);
}
