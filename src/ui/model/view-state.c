#include "ui/model/view-state.h"

#include "analysis/layout/node-match.h"

/* A question for a worker, and then its answer. */
typedef struct {
  EmberProfile *profile;
  EmberQuery *query;
  char *search_text;
  gboolean search_regex;

  /* The question brings along whichever of these still hold. */
  EmberAnalyzer *analyzer;
  EmberComparer *comparer; /* in place of the analyzer, in a comparison */
  EmberComparison *comparison;
  EmberCallTree *tree;
  EmberFunctionCosts *functions;
  EmberSearch *search;
  GError *search_error;
} Answer;

struct _EmberViewState {
  GObject parent_instance;

  EmberProfile *newest;
  EmberAnalyzer *analyzer; /* of that; NULL in a comparison */
  EmberQuery *query;
  EmberQuery *committed; /* differs from the query during a drag */
  GPtrArray *undo;
  GPtrArray *redo;
  char *search_text;
  gboolean search_regex;
  EmberFunctionId selected;
  GArray *displaced; /* the EmberFunctionIds that transforms took the selection from, in order */

  Answer *shown;
  GCancellable *in_flight;
  gboolean disposed;
};

G_DEFINE_FINAL_TYPE (EmberViewState, ember_view_state, G_TYPE_OBJECT)

enum {
  QUERY_CHANGED,
  TREE_CHANGED,
  PROFILE_CHANGED,
  SELECTION_CHANGED,
  SEARCH_CHANGED,
  N_SIGNALS
};
enum {
  PROP_BUSY = 1
};

static guint signals[N_SIGNALS];
static GParamSpec *busy_property;

static void ask (EmberViewState *self);

static void
answer_free (Answer *answer)
{
  g_clear_pointer (&answer->search, ember_search_unref);
  g_clear_pointer (&answer->functions, ember_function_costs_unref);
  g_clear_pointer (&answer->tree, ember_call_tree_unref);
  g_clear_pointer (&answer->analyzer, ember_analyzer_unref);
  g_clear_pointer (&answer->comparison, ember_comparison_unref);
  g_clear_pointer (&answer->comparer, ember_comparer_unref);
  g_clear_pointer (&answer->query, ember_query_unref);
  g_clear_error (&answer->search_error);
  ember_profile_unref (answer->profile);
  g_free (answer->search_text);
  g_free (answer);
}

static void
answer_on_worker (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  Answer *answer = data;

  if (answer->tree == NULL && answer->comparer != NULL) {
    answer->comparison = ember_comparer_compare (answer->comparer, answer->query, cancellable);
    if (answer->comparison != NULL)
      answer->tree = ember_call_tree_ref (answer->comparison->both);
  } else if (answer->tree == NULL) {
    answer->tree = ember_analyzer_build_tree (answer->analyzer, answer->query, cancellable);
  }
  if (g_task_return_error_if_cancelled (task))
    return;

  if (answer->functions == NULL)
    answer->functions = ember_function_costs_new (answer->tree);
  if (answer->search_text != NULL)
    answer->search = ember_search_new (answer->tree, answer->search_text, answer->search_regex,
                                       &answer->search_error);
  g_task_return_boolean (task, TRUE);
}

/* The id that @function of @before has in @after. */
static EmberFunctionId
find_again (const EmberNames *before, EmberFunctionId function, const EmberNames *after)
{
  const EmberFunction *wanted = &before->functions[function];
  EmberFunctionId found = EMBER_NONE;

  for (EmberFunctionId id = 0; id < after->n_functions; id++) {
    const EmberFunction *candidate = &after->functions[id];

    if (candidate->module != wanted->module || !g_str_equal (candidate->name, wanted->name))
      continue;
    found = id;
    /* Static functions of one name differ in their files. */
    if (wanted->file != EMBER_NONE && candidate->file != EMBER_NONE &&
        g_str_equal (before->files[wanted->file], after->files[candidate->file]))
      break;
  }
  return found;
}

/* The caller that took over the cost of @function, or EMBER_NONE if its samples are gone too. */
static EmberFunctionId
find_heir (const Answer *before, EmberFunctionId function, const Answer *after)
{
  const EmberCallTree *tree = before->tree->top_down;
  EmberNodeId node = before->functions->heaviest[function];

  if (after->tree->total[EMBER_ROOT_NODE] != tree->total[EMBER_ROOT_NODE])
    return EMBER_NONE;
  for (; node != EMBER_NONE; node = tree->nodes[node].parent) {
    EmberFunctionId caller = ember_node_get_function_id (tree, node);

    if (caller != EMBER_NONE && after->functions->total[caller] > 0)
      return caller;
  }
  return EMBER_NONE;
}

/* Both answers are of one profile. Returns whether the selection moved. */
static gboolean
follow_transforms (EmberViewState *self, const Answer *before, const Answer *after)
{
  EmberFunctionId was = self->selected;

  if (before->tree == NULL || ember_query_transforms_equal (before->query, after->query))
    return FALSE;

  for (guint i = 0; i < self->displaced->len; i++) {
    if (after->functions->total[g_array_index (self->displaced, EmberFunctionId, i)] > 0) {
      self->selected = g_array_index (self->displaced, EmberFunctionId, i);
      g_array_set_size (self->displaced, i);
      return self->selected != was;
    }
  }
  if (was == EMBER_NONE || before->functions->total[was] == 0 || after->functions->total[was] > 0)
    return FALSE;
  g_array_append_val (self->displaced, was);
  self->selected = find_heir (before, was, after);
  return TRUE;
}

static void
show (EmberViewState *self, Answer *answer)
{
  Answer *before = self->shown;
  gboolean new_profile = answer->profile != before->profile;
  gboolean reselect = new_profile && self->selected != EMBER_NONE;

  if (reselect)
    self->selected = find_again (before->profile->names, self->selected, answer->profile->names);
  if (new_profile)
    g_array_set_size (self->displaced, 0);
  else
    reselect = follow_transforms (self, before, answer);
  self->shown = answer;

  if (new_profile)
    g_signal_emit (self, signals[PROFILE_CHANGED], 0);
  if (answer->tree != before->tree)
    g_signal_emit (self, signals[TREE_CHANGED], 0);
  if (reselect)
    g_signal_emit (self, signals[SELECTION_CHANGED], 0);
  if (answer->search_text != NULL || before->search_text != NULL)
    g_signal_emit (self, signals[SEARCH_CHANGED], 0);
  answer_free (before);
}

static void
on_answered (GObject *source, GAsyncResult *result, gpointer data)
{
  EmberViewState *self = EMBER_VIEW_STATE (source);
  Answer *answer = data;

  if (g_task_propagate_boolean (G_TASK (result), NULL))
    show (self, answer);
  else
    answer_free (answer);

  g_clear_object (&self->in_flight);
  ask (self);
  if (self->in_flight == NULL && !self->disposed)
    g_object_notify_by_pspec (source, busy_property);
}

/* Starts on whatever the screen lacks. While a worker is at it, its end comes back here. */
static void
ask (EmberViewState *self)
{
  const Answer *shown = self->shown;
  gboolean same_profile = shown->tree != NULL && shown->profile == self->newest;
  gboolean same_tree = same_profile && ember_query_equal (shown->query, self->query);
  gboolean same_search = g_strcmp0 (shown->search_text, self->search_text) == 0 &&
                         shown->search_regex == self->search_regex;
  g_autoptr (GTask) task = NULL;
  Answer *answer;

  if (self->disposed || self->in_flight != NULL || (same_tree && same_search))
    return;

  answer = g_new0 (Answer, 1);
  answer->profile = ember_profile_ref (self->newest);
  answer->query = ember_query_ref (self->query);
  answer->search_text = g_strdup (self->search_text);
  answer->search_regex = self->search_regex;
  if (shown->comparer != NULL)
    answer->comparer = ember_comparer_ref (shown->comparer);
  else
    answer->analyzer = ember_analyzer_ref (self->analyzer);
  if (same_tree && shown->comparison != NULL)
    answer->comparison = ember_comparison_ref (shown->comparison);
  if (same_tree) {
    answer->tree = ember_call_tree_ref (shown->tree);
    answer->functions = ember_function_costs_ref (shown->functions);
  }

  self->in_flight = g_cancellable_new ();
  task = g_task_new (self, self->in_flight, on_answered, answer);
  g_task_set_task_data (task, answer, NULL);
  g_task_run_in_thread (task, answer_on_worker);
  g_object_notify_by_pspec (G_OBJECT (self), busy_property);
}

static void
replace_query (EmberQuery **slot, EmberQuery *query)
{
  EmberQuery *old = *slot;

  *slot = ember_query_ref (query);
  ember_query_unref (old);
}

/* A preview lets the worker finish, since a drag would otherwise never see an answer. */
static void
change_query (EmberViewState *self, EmberQuery *query, gboolean commit)
{
  if (commit && !ember_query_equal (query, self->query))
    g_cancellable_cancel (self->in_flight);
  if (commit)
    replace_query (&self->committed, query);
  replace_query (&self->query, query);
  ask (self);
  g_signal_emit (self, signals[QUERY_CHANGED], 0);
}

static void
step (EmberViewState *self, GPtrArray *from, GPtrArray *to)
{
  g_autoptr (EmberQuery) query = NULL;

  if (from->len == 0)
    return;
  query = g_ptr_array_steal_index (from, from->len - 1);
  g_ptr_array_add (to, ember_query_ref (self->committed));
  change_query (self, query, TRUE);
}

static void
ember_view_state_get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  g_value_set_boolean (value, ember_view_state_is_busy (EMBER_VIEW_STATE (object)));
}

static void
ember_view_state_dispose (GObject *object)
{
  EmberViewState *self = EMBER_VIEW_STATE (object);

  self->disposed = TRUE;
  g_cancellable_cancel (self->in_flight);
  G_OBJECT_CLASS (ember_view_state_parent_class)->dispose (object);
}

static void
ember_view_state_finalize (GObject *object)
{
  EmberViewState *self = EMBER_VIEW_STATE (object);

  answer_free (self->shown);
  ember_profile_unref (self->newest);
  g_clear_pointer (&self->analyzer, ember_analyzer_unref);
  ember_query_unref (self->query);
  ember_query_unref (self->committed);
  g_ptr_array_unref (self->undo);
  g_ptr_array_unref (self->redo);
  g_array_unref (self->displaced);
  g_free (self->search_text);
  G_OBJECT_CLASS (ember_view_state_parent_class)->finalize (object);
}

static void
ember_view_state_class_init (EmberViewStateClass *klass)
{
  static const char *const names[N_SIGNALS] = {
    [QUERY_CHANGED] = "query-changed",     [TREE_CHANGED] = "tree-changed",
    [PROFILE_CHANGED] = "profile-changed", [SELECTION_CHANGED] = "selection-changed",
    [SEARCH_CHANGED] = "search-changed",
  };
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->get_property = ember_view_state_get_property;
  object_class->dispose = ember_view_state_dispose;
  object_class->finalize = ember_view_state_finalize;

  busy_property =
      g_param_spec_boolean ("busy", NULL, NULL, FALSE, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);
  g_object_class_install_property (object_class, PROP_BUSY, busy_property);

  for (guint i = 0; i < N_SIGNALS; i++)
    signals[i] = g_signal_new (names[i], EMBER_TYPE_VIEW_STATE, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                               NULL, G_TYPE_NONE, 0);
}

static void
ember_view_state_init (EmberViewState *self)
{
  g_autoptr (EmberQuery) everything = ember_query_new ();

  self->query = ember_query_with_grouping (everything, EMBER_GROUP_PROCESSES);
  self->committed = ember_query_ref (self->query);
  self->undo = g_ptr_array_new_with_free_func ((GDestroyNotify) ember_query_unref);
  self->redo = g_ptr_array_new_with_free_func ((GDestroyNotify) ember_query_unref);
  self->selected = EMBER_NONE;
  self->displaced = g_array_new (FALSE, FALSE, sizeof (EmberFunctionId));
  self->shown = g_new0 (Answer, 1);
}

EmberViewState *
ember_view_state_new (EmberProfile *profile)
{
  EmberViewState *self = g_object_new (EMBER_TYPE_VIEW_STATE, NULL);

  self->newest = ember_profile_ref (profile);
  self->analyzer = ember_analyzer_new (profile);
  self->shown->profile = ember_profile_ref (profile);
  ask (self);
  return self;
}

EmberViewState *
ember_view_state_new_comparing (EmberComparer *comparer, EmberQuery *query)
{
  EmberViewState *self = g_object_new (EMBER_TYPE_VIEW_STATE, NULL);

  self->newest = ember_profile_ref (ember_comparer_get_joint_profile (comparer));
  self->shown->profile = ember_profile_ref (self->newest);
  self->shown->comparer = ember_comparer_ref (comparer);
  change_query (self, query, TRUE);
  return self;
}

EmberComparison *
ember_view_state_get_comparison (EmberViewState *self)
{
  return self->shown->comparison;
}

void
ember_view_state_set_profile (EmberViewState *self, EmberProfile *profile)
{
  if (profile == self->newest)
    return;
  ember_profile_unref (self->newest);
  ember_analyzer_unref (self->analyzer);
  self->newest = ember_profile_ref (profile);
  self->analyzer = ember_analyzer_new (profile);
  ask (self);
}

EmberAnalyzer *
ember_view_state_get_analyzer (EmberViewState *self)
{
  return self->analyzer;
}

EmberProfile *
ember_view_state_get_profile (EmberViewState *self)
{
  return self->shown->profile;
}

EmberQuery *
ember_view_state_get_query (EmberViewState *self)
{
  return self->query;
}

void
ember_view_state_set_query (EmberViewState *self, EmberQuery *query)
{
  if (!ember_query_equal (query, self->committed)) {
    g_ptr_array_add (self->undo, ember_query_ref (self->committed));
    g_ptr_array_set_size (self->redo, 0);
  } else if (ember_query_equal (query, self->query)) {
    return;
  }
  change_query (self, query, TRUE);
}

void
ember_view_state_preview_query (EmberViewState *self, EmberQuery *query)
{
  if (!ember_query_equal (query, self->query))
    change_query (self, query, FALSE);
}

gboolean
ember_view_state_can_undo (EmberViewState *self)
{
  return self->undo->len > 0;
}

gboolean
ember_view_state_can_redo (EmberViewState *self)
{
  return self->redo->len > 0;
}

void
ember_view_state_undo (EmberViewState *self)
{
  step (self, self->undo, self->redo);
}

void
ember_view_state_redo (EmberViewState *self)
{
  step (self, self->redo, self->undo);
}

gboolean
ember_view_state_is_busy (EmberViewState *self)
{
  return self->in_flight != NULL;
}

EmberCallTree *
ember_view_state_get_tree (EmberViewState *self)
{
  return self->shown->tree;
}

EmberFunctionCosts *
ember_view_state_get_functions (EmberViewState *self)
{
  return self->shown->functions;
}

EmberFunctionId
ember_view_state_get_selected (EmberViewState *self)
{
  return self->selected;
}

void
ember_view_state_select (EmberViewState *self, EmberFunctionId function)
{
  g_return_if_fail (function == EMBER_NONE || function < self->shown->profile->names->n_functions);

  if (function == self->selected)
    return;
  self->selected = function;
  g_array_set_size (self->displaced, 0);
  g_signal_emit (self, signals[SELECTION_CHANGED], 0);
}

void
ember_view_state_select_from (EmberViewState *self, const EmberProfile *profile,
                              EmberFunctionId function)
{
  if (profile != self->shown->profile)
    function = find_again (profile->names, function, self->shown->profile->names);
  ember_view_state_select (self, function);
}

EmberSearch *
ember_view_state_get_search (EmberViewState *self)
{
  return self->shown->search;
}

void
ember_view_state_set_search_text (EmberViewState *self, const char *text)
{
  g_free (self->search_text);
  self->search_text = text != NULL && *text != '\0' ? g_strdup (text) : NULL;
  ask (self);
}

void
ember_view_state_set_search_regex (EmberViewState *self, gboolean regex)
{
  self->search_regex = regex;
  ask (self);
}

const char *
ember_view_state_get_search_error (EmberViewState *self)
{
  return self->shown->search_error != NULL ? self->shown->search_error->message : NULL;
}
