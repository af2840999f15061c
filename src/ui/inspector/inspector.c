#include "ui/inspector/inspector.h"

#include <glib/gi18n.h>

#include "analysis/format.h"
#include "analysis/samples.h"
#include "analysis/waits/wakers.h"
#include "ui/app/widgets.h"
#include "ui/inspector/cost-list.h"
#include "ui/model/derive.h"
#include "ui/model/wording.h"
#include "ui/tables/counter-panel.h"

struct _EmberInspector {
  AdwBin parent_instance;

  GtkScrolledWindow *scroller;
  GtkBox *content;
  GtkWidget *summary;
  GtkLabel *name, *place, *hint;
  GtkWidget *total_card, *self_card;
  GtkLabel *total_weight, *total_share, *self_weight, *self_share;
  EmberCostList *lists[EMBER_N_SECTIONS];

  EmberViewState *state;
  EmberInspection *shown;
};

G_DEFINE_FINAL_TYPE (EmberInspector, ember_inspector, ADW_TYPE_BIN)

static void
show_card (GtkWidget *card, GtkLabel *weight_label, GtkLabel *share_label, const char *title,
           guint64 weight, const EmberCallTree *tree)
{
  EmberFigure figure = ember_format_weight (weight, ember_tree_get_unit (tree));
  EmberFigure share = ember_format_share (weight, tree->total[EMBER_ROOT_NODE]);
  g_autofree char *name = g_strdup_printf ("%s: %s, %s", title, figure.text, share.text);

  gtk_label_set_text (weight_label, figure.text);
  gtk_label_set_text (share_label, share.text);
  ember_widget_set_accessible_name (card, name);
}

static void
show_summary (EmberInspector *self, const EmberInspection *inspection)
{
  const EmberFunctionCosts *costs = inspection->costs;
  const char *name = costs->tree->profile->names->functions[inspection->function].name;

  gtk_label_set_text (self->name, name);
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->name), name);
  gtk_label_set_text (self->place, inspection->place);
  show_card (self->total_card, self->total_weight, self->total_share, _ ("Total"),
             costs->total[inspection->function], costs->tree);
  show_card (self->self_card, self->self_weight, self->self_share, _ ("Self"),
             costs->self[inspection->function], costs->tree);
  gtk_widget_set_tooltip_text (
      self->self_card,
      ember_metric_has_waits (costs->tree->profile, costs->tree->query->metric)
          ? _ ("In this function itself. A wait counts for the innermost function of your code, "
               "not for the library and the kernel that carried it out.")
          : _ ("In this function’s own code"));
}

static const char *
choose_hint (const EmberInspection *inspection)
{
  if (inspection->function == EMBER_NONE)
    return _ ("Select a function to see its callers, callees and hottest lines.");
  if (inspection->costs->total[inspection->function] == 0 &&
      inspection->costs->tree->query->n_transforms > 0)
    return _ ("The transforms and filters leave nothing of this function.");
  if (inspection->costs->total[inspection->function] == 0)
    return _ ("No sample that passes the filters has this function on its stack.");
  if (inspection->sections[EMBER_SECTION_LINES].n_all == 0)
    return _ ("Source lines need debug information, and there is none for this function.");
  return NULL;
}

/* The row that had the focus may have gone with the last function. */
static void
focus_first_row (EmberInspector *self)
{
  gtk_root_set_focus (gtk_widget_get_root (GTK_WIDGET (self)), NULL);
  for (guint i = 0; i < EMBER_N_SECTIONS; i++)
    if (gtk_widget_child_focus (GTK_WIDGET (self->lists[i]), GTK_DIR_TAB_FORWARD))
      return;
}

static void
show (gpointer owner, gpointer result)
{
  EmberInspector *self = owner;
  EmberInspection *inspection = result;
  EmberInspection *before = self->shown;
  const char *hint = choose_hint (inspection);
  gboolean another = before != NULL && before->function != inspection->function &&
                     before->costs->tree->profile == inspection->costs->tree->profile;
  gboolean had_focus = gtk_widget_get_focus_child (GTK_WIDGET (self)) != NULL;

  self->shown = inspection;
  gtk_widget_set_visible (self->summary, inspection->function != EMBER_NONE);
  if (inspection->function != EMBER_NONE)
    show_summary (self, inspection);
  for (guint i = 0; i < EMBER_N_SECTIONS; i++)
    ember_cost_list_show (self->lists[i], &inspection->sections[i], another);
  gtk_label_set_text (self->hint, hint);
  gtk_widget_set_visible (GTK_WIDGET (self->hint), hint != NULL);

  if (another && had_focus)
    focus_first_row (self);
  if (another)
    gtk_adjustment_set_value (gtk_scrolled_window_get_vadjustment (self->scroller), 0);
  g_clear_pointer (&before, ember_inspection_free);
}

static gpointer
compute (EmberFunctionCosts *costs, EmberFunctionId selected)
{
  return ember_inspection_new (costs, selected);
}

static void
on_function_chosen (EmberInspector *self, guint function)
{
  /* For a moment after new names arrive, the rows still hold the old ids. */
  ember_view_state_select_from (self->state, self->shown->costs->tree->profile, function);
}

static void
on_thread_chosen (EmberInspector *self, guint thread)
{
  g_autoptr (EmberQuery) query =
      ember_query_with_threads (ember_view_state_get_query (self->state), &thread, 1);

  ember_view_state_set_query (self->state, query);
}

/* Goes to the waker's thread, or the one that it queued behind, and to where it spent the time. The
 * range stays. */
static void
on_waker_chosen (EmberInspector *self, guint index)
{
  const EmberWakerRow *waker = &g_array_index (self->shown->wakers, EmberWakerRow, index);
  const EmberProfile *profile = self->shown->costs->tree->profile;
  const EmberQuery *now = ember_view_state_get_query (self->state);
  const EmberPastime *activity = waker->head != EMBER_NONE ? &waker->head_activity
                                 : waker->n_activities > 0 ? &waker->activities[0]
                                                           : NULL;
  EmberThreadId thread = waker->head != EMBER_NONE ? waker->head : waker->who;
  EmberFunctionId function = activity != NULL && activity->function != EMBER_NONE
                                 ? activity->function
                                 : waker->waker_function;
  EmberMetricId wall = ember_profile_find_metric (profile, EMBER_METRIC_WALL);
  gboolean ran = activity == NULL || activity->running;

  g_autoptr (EmberQuery) all = ember_query_without_filters (now);
  g_autoptr (EmberQuery) whole = ember_query_without_stack_filters (all);
  g_autoptr (EmberQuery) then = ember_query_with_range (whole, now->from_ns, now->to_ns);
  g_autoptr (EmberQuery) there = ember_query_with_threads (then, &thread, 1);
  g_autoptr (EmberQuery) query =
      ember_query_with_metric (there, ran && wall != EMBER_NONE ? wall : now->metric);

  ember_view_state_set_query (self->state, query);
  if (function != EMBER_NONE)
    ember_view_state_select_from (self->state, profile, function);
  else
    ember_view_state_select (self->state, EMBER_NONE);
}

static void
on_line_chosen (EmberInspector *self, guint index)
{
  const EmberSectionRow *row =
      &g_array_index (self->shown->sections[EMBER_SECTION_LINES].rows, EmberSectionRow, index);

  gtk_widget_activate_action (GTK_WIDGET (self), "capture.source-line", "(su)", row->path,
                              row->line);
}

static void
ember_inspector_finalize (GObject *object)
{
  EmberInspector *self = EMBER_INSPECTOR (object);

  g_clear_pointer (&self->shown, ember_inspection_free);
  g_object_unref (self->state);
  G_OBJECT_CLASS (ember_inspector_parent_class)->finalize (object);
}

static void
ember_inspector_class_init (EmberInspectorClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = ember_inspector_finalize;

  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_GROUP);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               EMBER_RESOURCE ("inspector/inspector.ui"));
  gtk_widget_class_bind_template_child (widget_class, EmberInspector, scroller);
  gtk_widget_class_bind_template_child (widget_class, EmberInspector, content);
  gtk_widget_class_bind_template_child (widget_class, EmberInspector, summary);
  gtk_widget_class_bind_template_child (widget_class, EmberInspector, name);
  gtk_widget_class_bind_template_child (widget_class, EmberInspector, place);
  gtk_widget_class_bind_template_child (widget_class, EmberInspector, hint);
  gtk_widget_class_bind_template_child (widget_class, EmberInspector, total_card);
  gtk_widget_class_bind_template_child (widget_class, EmberInspector, total_weight);
  gtk_widget_class_bind_template_child (widget_class, EmberInspector, total_share);
  gtk_widget_class_bind_template_child (widget_class, EmberInspector, self_card);
  gtk_widget_class_bind_template_child (widget_class, EmberInspector, self_weight);
  gtk_widget_class_bind_template_child (widget_class, EmberInspector, self_share);
}

static void
ember_inspector_init (EmberInspector *self)
{
  static const struct {
    const char *title;
    guint n_folded;
  } sections[EMBER_N_SECTIONS] = {
    [EMBER_SECTION_HOTTEST] = { N_ ("Hottest Functions by Self"), 8 },
    [EMBER_SECTION_WAKERS] = { N_ ("Wakers"), 2 },
    [EMBER_SECTION_STATES] = { N_ ("Time by State"), 4 },
    [EMBER_SECTION_CALLERS] = { N_ ("Callers"), 4 },
    [EMBER_SECTION_CALLEES] = { N_ ("Callees"), 4 },
    [EMBER_SECTION_LINES] = { N_ ("Hottest Lines"), 4 },
    [EMBER_SECTION_THREADS] = { N_ ("Threads"), 4 },
  };
  GtkWidget *last;

  gtk_widget_init_template (GTK_WIDGET (self));
  last = self->summary;
  for (guint i = 0; i < EMBER_N_SECTIONS; i++) {
    self->lists[i] = ember_cost_list_new (_ (sections[i].title), sections[i].n_folded);
    gtk_box_insert_child_after (self->content, GTK_WIDGET (self->lists[i]), last);
    last = GTK_WIDGET (self->lists[i]);
    g_signal_connect_swapped (last, "chosen",
                              G_CALLBACK (i == EMBER_SECTION_THREADS  ? on_thread_chosen
                                          : i == EMBER_SECTION_WAKERS ? on_waker_chosen
                                          : i == EMBER_SECTION_LINES  ? on_line_chosen
                                                                      : on_function_chosen),
                              self);
  }
}

GtkWidget *
ember_inspector_new (EmberViewState *state)
{
  static const EmberDerivation derivation = { TRUE, compute, show,
                                              (GDestroyNotify) ember_inspection_free };
  EmberInspector *self = g_object_new (EMBER_TYPE_INSPECTOR, NULL);

  self->state = g_object_ref (state);
  gtk_box_insert_child_after (self->content, ember_counter_panel_new (state), self->summary);
  ember_derive (state, self, &derivation);
  return GTK_WIDGET (self);
}
