#include "ui/compare/compare-page.h"

#include <glib/gi18n.h>

#include "document/document.h"
#include "ui/app/widgets.h"
#include "ui/capture/filter-bar.h"
#include "ui/compare/change-legend.h"
#include "ui/compare/headline.h"
#include "ui/compare/line-table.h"
#include "ui/flame/flame-graph.h"
#include "ui/model/transform-actions.h"
#include "ui/tables/function-table.h"

/* What a worker needs to make a comparer. */
typedef struct {
  EmberCompared sides[EMBER_N_SIDES];
  EmberQuery *query;
  EmberSide query_side;
  EmberFunctionId selected; /* on the query's side */
} Job;

struct _EmberComparePage {
  GtkBox parent_instance;

  AdwStatusPage *placeholder;
  AdwBin *headline, *filters, *legend, *flame, *functions, *lines;
  GtkLabel *caveats;

  GSimpleActionGroup *actions;
  GCancellable *cancellable;
  EmberViewState *follower;
  gboolean left_out_range;
  gboolean swapped;
  gboolean working; /* from a job's start until its views are there */

  char *names[EMBER_N_SIDES];
  EmberComparer *comparer; /* NULL until the first job is done */
  EmberViewState *state;   /* likewise */
};

G_DEFINE_FINAL_TYPE (EmberComparePage, ember_compare_page, GTK_TYPE_BOX)

static EmberQuery *
with_place_of (const EmberQuery *query, const EmberQuery *other)
{
  g_autoptr (EmberQuery) in_range = ember_query_with_range (query, other->from_ns, other->to_ns);

  return ember_query_with_cpus (in_range, other->cpus.ids, other->cpus.len);
}

static EmberQuery *
join_query (const EmberComparer *comparer, EmberSide side, const EmberQuery *query)
{
  g_autoptr (EmberQuery) everything = ember_query_new ();
  g_autoptr (EmberQuery) anywhere = with_place_of (query, everything);

  return ember_comparer_join_query (comparer, side, anywhere);
}

static void
job_free (gpointer data)
{
  Job *job = data;

  for (EmberSide side = 0; side < EMBER_N_SIDES; side++) {
    g_clear_pointer (&job->sides[side].profile, ember_profile_unref);
    g_free (job->sides[side].path);
    g_free (job->sides[side].name);
  }
  ember_query_unref (job->query);
  g_free (job);
}

static gboolean
load (EmberCompared *side, GCancellable *cancellable, GError **error)
{
  if (side->profile == NULL) {
    g_autoptr (EmberDocument) document = ember_document_open (side->path, cancellable, error);

    if (document == NULL)
      return FALSE;
    side->profile = ember_document_ref_profile (document);
  }
  for (EmberMetricId id = 0; id < side->profile->n_metrics; id++)
    if (side->profile->series[side->profile->metrics[id].series].len > 0)
      return TRUE;
  g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA, _ ("“%s” holds no samples."),
               side->name);
  return FALSE;
}

static void
prepare_on_worker (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  Job *job = data;
  EmberCompared *before = &job->sides[EMBER_BEFORE];
  EmberCompared *after = &job->sides[EMBER_AFTER];
  EmberComparer *comparer = NULL;
  GError *error = NULL;

  if (load (before, cancellable, &error) && load (after, cancellable, &error))
    comparer = ember_comparer_new (
        before->profile, after->profile,
        job->sides[job->query_side].profile->metrics[job->query->metric].name, &error);
  if (comparer != NULL)
    g_task_return_pointer (task, comparer, (GDestroyNotify) ember_comparer_unref);
  else
    g_task_return_error (task, error);
}

static void
show_caveats (EmberComparePage *self, const EmberComparison *comparison)
{
  g_autoptr (GString) text = g_string_new (NULL);

  if (self->left_out_range)
    g_string_append (text, _ ("The time range and the CPUs that you chose mean nothing in another "
                              "run, so they do not apply here."));
  for (char **caveat = comparison->caveats; *caveat != NULL; caveat++)
    g_string_append_printf (text, "%s%s", text->len > 0 ? " " : "", *caveat);
  gtk_label_set_text (self->caveats, text->str);
  gtk_widget_set_visible (GTK_WIDGET (self->caveats), text->len > 0);
}

/* So that the lines most to blame are on screen without another key. */
static void
select_largest_change (EmberComparePage *self, const EmberComparison *comparison)
{
  for (guint32 i = 0; i < comparison->n_functions; i++) {
    if (comparison->functions[i].self.significant) {
      ember_view_state_select (self->state, comparison->functions[i].function);
      return;
    }
  }
}

static void
on_tree_changed (EmberComparePage *self)
{
  const EmberComparison *comparison = ember_view_state_get_comparison (self->state);

  adw_bin_set_child (self->headline, ember_headline_new (comparison, self->names[EMBER_BEFORE],
                                                         self->names[EMBER_AFTER]));
  show_caveats (self, comparison);
  if (!self->working)
    return;

  GtkRoot *root = gtk_widget_get_root (GTK_WIDGET (self));
  gboolean in_view = gtk_widget_get_mapped (GTK_WIDGET (self));

  self->working = FALSE;
  if (in_view)
    gtk_root_set_focus (root, NULL);
  adw_bin_set_child (self->flame, ember_flame_graph_new (self->state));
  adw_bin_set_child (self->functions, ember_function_table_new (self->state));
  adw_bin_set_child (self->lines, ember_line_table_new (self->state));
  gtk_widget_set_visible (GTK_WIDGET (self->placeholder), FALSE);

  /* Again, for a selection that was made before the views were. */
  EmberFunctionId selected = ember_view_state_get_selected (self->state);
  ember_view_state_select (self->state, EMBER_NONE);
  if (selected != EMBER_NONE)
    ember_view_state_select (self->state, selected);
  else
    select_largest_change (self, comparison);
  if (in_view)
    gtk_widget_grab_focus (GTK_WIDGET (self));
}

static void
drop_state (EmberComparePage *self)
{
  if (self->state != NULL)
    g_object_run_dispose (G_OBJECT (self->state));
  g_clear_object (&self->state);
  g_clear_pointer (&self->comparer, ember_comparer_unref);
}

static void
show_error (EmberComparePage *self, const GError *error)
{
  g_autofree char *text = g_utf8_make_valid (error->message, -1);
  g_autofree char *markup = g_markup_escape_text (text, -1);

  adw_status_page_set_icon_name (self->placeholder, "dialog-warning-symbolic");
  adw_status_page_set_title (self->placeholder, _ ("Could Not Compare"));
  adw_status_page_set_description (self->placeholder, markup);
  gtk_widget_set_visible (GTK_WIDGET (self->placeholder), TRUE);
}

static void
lead_follower (EmberComparePage *self)
{
  EmberSide side = self->swapped ? EMBER_BEFORE : EMBER_AFTER;
  const EmberQuery *own = ember_view_state_get_query (self->follower);
  const EmberQuery *joint = ember_view_state_get_query (self->state);
  g_autoptr (EmberQuery) joined = join_query (self->comparer, side, own);
  g_autoptr (EmberQuery) split = ember_comparer_split_query (self->comparer, side, joint);
  g_autoptr (EmberQuery) query = with_place_of (split, own);

  /* The way there and back would turn one process into all of its name. */
  if (!ember_query_equal (joined, joint))
    ember_view_state_set_query (self->follower, query);
}

static void
on_prepared (GObject *source, GAsyncResult *result, gpointer data)
{
  EmberComparePage *self = EMBER_COMPARE_PAGE (source);
  Job *job = g_task_get_task_data (G_TASK (result));
  g_autoptr (GError) error = NULL;
  EmberComparer *comparer = g_task_propagate_pointer (G_TASK (result), &error);

  if (comparer == NULL) {
    if (!g_cancellable_is_cancelled (self->cancellable))
      show_error (self, error);
    return;
  }

  g_autoptr (EmberQuery) query = join_query (comparer, job->query_side, job->query);
  self->swapped ^= self->state != NULL;
  drop_state (self);
  for (EmberSide side = 0; side < EMBER_N_SIDES; side++) {
    g_free (self->names[side]);
    self->names[side] = g_steal_pointer (&job->sides[side].name);
  }
  self->comparer = comparer;
  self->state = ember_view_state_new_comparing (comparer, query);
  ember_view_state_select (self->state,
                           ember_comparer_join_function (comparer, job->query_side, job->selected));
  adw_bin_set_child (self->filters, ember_filter_bar_new (self->state));
  /* The keys go with the bar, when a swap replaces it. */
  ember_transform_actions_add (adw_bin_get_child (self->filters), self->state,
                               G_ACTION_MAP (self->actions));
  g_signal_connect_object (self->state, "tree-changed", G_CALLBACK (on_tree_changed), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (self->state, "query-changed", G_CALLBACK (lead_follower), self,
                           G_CONNECT_SWAPPED);
  /* The state had its query before anything listened. */
  g_signal_emit_by_name (self->state, "query-changed");
}

static void
start (EmberComparePage *self, const EmberCompared *sides, EmberQuery *query, EmberSide query_side,
       EmberFunctionId selected)
{
  g_autoptr (GTask) task = g_task_new (self, self->cancellable, on_prepared, NULL);
  Job *job = g_new (Job, 1);

  *job = (Job){ .query = ember_query_ref (query), .query_side = query_side, .selected = selected };
  for (EmberSide side = 0; side < EMBER_N_SIDES; side++)
    job->sides[side] = (EmberCompared){
      sides[side].profile != NULL ? ember_profile_ref (sides[side].profile) : NULL,
      g_strdup (sides[side].path),
      g_strdup (sides[side].name),
    };
  self->working = TRUE;
  g_task_set_task_data (task, job, job_free);
  g_task_run_in_thread (task, prepare_on_worker);
}

static void
swap (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  EmberComparePage *self = data;

  if (self->working)
    return;

  const EmberCompared sides[EMBER_N_SIDES] = {
    { ember_comparer_get_profile (self->comparer, EMBER_AFTER), NULL, self->names[EMBER_AFTER] },
    { ember_comparer_get_profile (self->comparer, EMBER_BEFORE), NULL, self->names[EMBER_BEFORE] },
  };
  g_autoptr (EmberQuery) query = ember_comparer_split_query (
      self->comparer, EMBER_AFTER, ember_view_state_get_query (self->state));

  start (self, sides, query, EMBER_BEFORE,
         ember_comparer_split_function (self->comparer, EMBER_AFTER,
                                        ember_view_state_get_selected (self->state)));
}

static void
focus_view (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  gtk_widget_grab_focus (self);
}

static void
focus_pane (GSimpleAction *action, GVariant *place, gpointer data)
{
  EmberComparePage *self = data;
  AdwBin *panes[] = { self->flame, self->functions, self->lines };
  guint32 index = g_variant_get_uint32 (place);

  if (!self->working && index < G_N_ELEMENTS (panes))
    gtk_widget_grab_focus (adw_bin_get_child (panes[index]));
}

static void
focus_lines (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  EmberComparePage *self = data;

  if (!self->working)
    gtk_widget_grab_focus (adw_bin_get_child (self->lines));
}

static void
search (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  EmberComparePage *self = data;

  if (!self->working)
    ember_filter_bar_focus_search (EMBER_FILTER_BAR (adw_bin_get_child (self->filters)));
}

static void
clear (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  EmberComparePage *self = data;

  if (self->working ||
      !ember_filter_bar_clear_search (EMBER_FILTER_BAR (adw_bin_get_child (self->filters))))
    gtk_widget_activate_action (GTK_WIDGET (self), "win.back", NULL);
}

static void
undo (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  EmberComparePage *self = data;

  if (!self->working)
    ember_view_state_undo (self->state);
}

static void
redo (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  EmberComparePage *self = data;

  if (!self->working)
    ember_view_state_redo (self->state);
}

static void
add_shortcuts (EmberComparePage *self)
{
  GtkShortcutController *controller = ember_capture_keys_add (GTK_WIDGET (self));

  gtk_shortcut_controller_add_shortcut (controller,
                                        gtk_shortcut_new (gtk_shortcut_trigger_parse_string ("x"),
                                                          gtk_named_action_new ("capture.swap")));
  for (guint i = 0; i < 3; i++)
    gtk_shortcut_controller_add_shortcut (
        controller,
        gtk_shortcut_new_with_arguments (gtk_keyval_trigger_new (GDK_KEY_1 + i, 0),
                                         gtk_named_action_new ("capture.pane"), "u", i));
}

static gboolean
ember_compare_page_grab_focus (GtkWidget *widget)
{
  EmberComparePage *self = EMBER_COMPARE_PAGE (widget);

  return gtk_widget_grab_focus (gtk_widget_get_visible (GTK_WIDGET (self->placeholder))
                                    ? adw_status_page_get_child (self->placeholder)
                                    : adw_bin_get_child (self->flame));
}

/* A worker may hold the page for longer than the window does. */
static void
ember_compare_page_unroot (GtkWidget *widget)
{
  EmberComparePage *self = EMBER_COMPARE_PAGE (widget);

  g_cancellable_cancel (self->cancellable);
  GTK_WIDGET_CLASS (ember_compare_page_parent_class)->unroot (widget);
}

static void
ember_compare_page_dispose (GObject *object)
{
  drop_state (EMBER_COMPARE_PAGE (object));
  G_OBJECT_CLASS (ember_compare_page_parent_class)->dispose (object);
}

static void
ember_compare_page_finalize (GObject *object)
{
  EmberComparePage *self = EMBER_COMPARE_PAGE (object);

  g_object_unref (self->actions);
  g_object_unref (self->follower);
  g_object_unref (self->cancellable);
  g_free (self->names[EMBER_BEFORE]);
  g_free (self->names[EMBER_AFTER]);
  G_OBJECT_CLASS (ember_compare_page_parent_class)->finalize (object);
}

static void
ember_compare_page_class_init (EmberComparePageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = ember_compare_page_dispose;
  G_OBJECT_CLASS (klass)->finalize = ember_compare_page_finalize;
  widget_class->grab_focus = ember_compare_page_grab_focus;
  widget_class->unroot = ember_compare_page_unroot;

  gtk_widget_class_set_template_from_resource (widget_class,
                                               EMBER_RESOURCE ("compare/compare-page.ui"));
  gtk_widget_class_bind_template_child (widget_class, EmberComparePage, placeholder);
  gtk_widget_class_bind_template_child (widget_class, EmberComparePage, headline);
  gtk_widget_class_bind_template_child (widget_class, EmberComparePage, caveats);
  gtk_widget_class_bind_template_child (widget_class, EmberComparePage, filters);
  gtk_widget_class_bind_template_child (widget_class, EmberComparePage, legend);
  gtk_widget_class_bind_template_child (widget_class, EmberComparePage, flame);
  gtk_widget_class_bind_template_child (widget_class, EmberComparePage, functions);
  gtk_widget_class_bind_template_child (widget_class, EmberComparePage, lines);
}

static void
ember_compare_page_init (EmberComparePage *self)
{
  static const GActionEntry entries[] = {
    { .name = "swap", .activate = swap },
    { .name = "pane", .activate = focus_pane, .parameter_type = "u" },
    { .name = "source", .activate = focus_lines },
    { .name = "focus-view", .activate = focus_view },
    { .name = "search", .activate = search },
    { .name = "clear", .activate = clear },
    { .name = "undo", .activate = undo },
    { .name = "redo", .activate = redo },
  };

  gtk_widget_init_template (GTK_WIDGET (self));
  adw_bin_set_child (self->legend, ember_change_legend_new ());
  self->cancellable = g_cancellable_new ();
  self->actions = g_simple_action_group_new ();
  g_action_map_add_action_entries (G_ACTION_MAP (self->actions), entries, G_N_ELEMENTS (entries),
                                   self);
  add_shortcuts (self);
}

EmberComparePage *
ember_compare_page_new (const EmberCompared sides[EMBER_N_SIDES], EmberQuery *query,
                        EmberSide query_side, EmberViewState *follower)
{
  EmberComparePage *self = g_object_new (EMBER_TYPE_COMPARE_PAGE, NULL);

  self->follower = g_object_ref (follower);
  self->left_out_range = ember_query_has_range (query) || query->cpus.len > 0;
  start (self, sides, query, query_side, EMBER_NONE);
  return self;
}

GActionGroup *
ember_compare_page_get_actions (EmberComparePage *self)
{
  return G_ACTION_GROUP (self->actions);
}
