#include "ui/timeline/lane-source.h"

struct _EmberLaneSource {
  GObject parent_instance;

  EmberViewState *state;
  EmberActivity *activity;
  EmberOccurrences *occurrences;
  gboolean working;
};

typedef struct {
  EmberCallTree *tree;
  EmberFunctionId selected;
  EmberActivity *activity; /* the last one, and then the new */
  EmberOccurrences *occurrences;
} Job;

G_DEFINE_FINAL_TYPE (EmberLaneSource, ember_lane_source, G_TYPE_OBJECT)

static guint changed_signal;

static void follow_state (EmberLaneSource *self);

static gboolean
is_current (const EmberActivity *activity, const EmberCallTree *tree)
{
  return activity != NULL && ember_activity_is_current (activity, tree->profile, tree->query);
}

static void
build_on_worker (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  Job *job = data;

  if (!is_current (job->activity, job->tree)) {
    g_autoptr (EmberActivity) earlier = job->activity;
    job->activity =
        ember_activity_new (job->tree->profile, job->tree->wait_kinds, job->tree->query, earlier);
  }
  if (job->selected != EMBER_NONE)
    job->occurrences = ember_occurrences_new (job->activity, job->tree, job->selected);
  g_task_return_boolean (task, TRUE);
}

static void
forget (EmberLaneSource *self)
{
  g_clear_pointer (&self->activity, ember_activity_unref);
  g_clear_pointer (&self->occurrences, ember_occurrences_unref);
}

static void
on_built (GObject *source, GAsyncResult *result, gpointer data)
{
  EmberLaneSource *self = EMBER_LANE_SOURCE (source);
  g_autofree Job *job = data;

  forget (self);
  self->activity = job->activity;
  self->occurrences = job->occurrences;
  self->working = FALSE;
  ember_call_tree_unref (job->tree);
  g_signal_emit (self, changed_signal, 0);
  follow_state (self);
}

static void
follow_state (EmberLaneSource *self)
{
  EmberCallTree *tree = ember_view_state_get_tree (self->state);
  EmberFunctionId selected = ember_view_state_get_selected (self->state);

  if (selected == EMBER_NONE && self->occurrences != NULL) {
    g_clear_pointer (&self->occurrences, ember_occurrences_unref);
    g_signal_emit (self, changed_signal, 0);
  }
  if (self->working || tree == NULL || !tree->profile->has_times)
    return;
  if (is_current (self->activity, tree) &&
      (selected == EMBER_NONE ||
       (self->occurrences != NULL &&
        ember_occurrences_is_current (self->occurrences, self->activity, tree, selected))))
    return;

  Job *job = g_new0 (Job, 1);
  g_autoptr (GTask) task = g_task_new (self, NULL, on_built, job);

  job->tree = ember_call_tree_ref (tree);
  job->selected = selected;
  job->activity = self->activity != NULL ? ember_activity_ref (self->activity) : NULL;
  self->working = TRUE;
  g_task_set_task_data (task, job, NULL);
  g_task_run_in_thread (task, build_on_worker);
}

EmberActivity *
ember_lane_source_get_activity (EmberLaneSource *self)
{
  return self->activity;
}

EmberOccurrences *
ember_lane_source_get_occurrences (EmberLaneSource *self)
{
  return self->occurrences;
}

static void
ember_lane_source_finalize (GObject *object)
{
  forget (EMBER_LANE_SOURCE (object));
  g_clear_object (&EMBER_LANE_SOURCE (object)->state);
  G_OBJECT_CLASS (ember_lane_source_parent_class)->finalize (object);
}

static void
ember_lane_source_class_init (EmberLaneSourceClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ember_lane_source_finalize;
  changed_signal = g_signal_new ("changed", EMBER_TYPE_LANE_SOURCE, G_SIGNAL_RUN_LAST, 0, NULL,
                                 NULL, NULL, G_TYPE_NONE, 0);
}

static void
ember_lane_source_init (EmberLaneSource *self)
{
}

EmberLaneSource *
ember_lane_source_new (EmberViewState *state)
{
  EmberLaneSource *self = g_object_new (EMBER_TYPE_LANE_SOURCE, NULL);

  self->state = g_object_ref (state);
  g_signal_connect_object (state, "tree-changed", G_CALLBACK (follow_state), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (state, "selection-changed", G_CALLBACK (follow_state), self,
                           G_CONNECT_SWAPPED);
  follow_state (self);
  return self;
}
