#include "ui/capture/summary-bar.h"

#include <glib/gi18n.h>

#include "analysis/overview.h"
#include "analysis/samples.h"
#include "ui/app/widgets.h"
#include "ui/model/wording.h"

struct _EmberSummaryBar {
  GtkBox parent_instance;

  GtkLabel *text;
  GtkButton *link;

  EmberViewState *state;
  EmberOverview *overview; /* or NULL */
  GCancellable *in_flight;
  gboolean dismissed;
};

G_DEFINE_FINAL_TYPE (EmberSummaryBar, ember_summary_bar, GTK_TYPE_BOX)

static void
dismiss (EmberSummaryBar *self)
{
  self->dismissed = TRUE;
  gtk_widget_set_visible (GTK_WIDGET (self), FALSE);
}

static void
follow (EmberSummaryBar *self)
{
  const EmberOverview *overview = self->overview;
  g_autoptr (EmberQuery) all =
      ember_query_without_filters (ember_view_state_get_query (self->state));
  g_autoptr (EmberQuery) whole = ember_query_without_stack_filters (all);
  g_autoptr (EmberQuery) query = ember_query_with_metric (whole, overview->metric);

  ember_view_state_set_query (self->state, query);
  if (overview->function != EMBER_NONE)
    ember_view_state_select_from (self->state, overview->profile, overview->function);
}

static void
sum_up_on_worker (GTask *task, gpointer source, gpointer analyzer, GCancellable *cancellable)
{
  EmberOverview *overview = ember_overview_new_with (analyzer, EMBER_GROUP_PROCESSES);

  g_task_return_pointer (task, overview,
                         overview != NULL ? (GDestroyNotify) ember_overview_free : NULL);
}

static void
on_summed_up (GObject *source, GAsyncResult *result, gpointer data)
{
  EmberSummaryBar *self = EMBER_SUMMARY_BAR (source);

  if (g_task_had_error (G_TASK (result)))
    return;
  g_clear_pointer (&self->overview, ember_overview_free);
  self->overview = g_task_propagate_pointer (G_TASK (result), NULL);
  if (self->overview == NULL) {
    gtk_widget_set_visible (GTK_WIDGET (self), FALSE);
    return;
  }

  const EmberOverview *overview = self->overview;
  gboolean of_waits = ember_metric_is_waits (overview->profile, overview->metric);
  g_autofree char *whole = g_strjoin (" ", overview->text, overview->note, NULL);
  g_autofree char *markup = overview->note != NULL
                                ? g_markup_printf_escaped ("%s <span alpha='65%%'>%s</span>",
                                                           overview->text, overview->note)
                                : g_markup_escape_text (overview->text, -1);

  gtk_label_set_markup (self->text, markup);
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->text), whole);
  gtk_button_set_label (self->link, of_waits ? _ ("Show the Waits") : _ ("Show the Function"));
  gtk_widget_set_visible (GTK_WIDGET (self->link), of_waits || overview->function != EMBER_NONE);
}

void
ember_summary_bar_show (EmberSummaryBar *self)
{
  if (self->dismissed)
    return;
  g_cancellable_cancel (self->in_flight);
  g_clear_object (&self->in_flight);
  self->in_flight = g_cancellable_new ();

  g_autoptr (GTask) task = g_task_new (self, self->in_flight, on_summed_up, NULL);
  g_task_set_task_data (task, ember_analyzer_ref (ember_view_state_get_analyzer (self->state)),
                        (GDestroyNotify) ember_analyzer_unref);
  g_task_run_in_thread (task, sum_up_on_worker);
  gtk_widget_set_visible (GTK_WIDGET (self), TRUE);
}

static void
ember_summary_bar_dispose (GObject *object)
{
  EmberSummaryBar *self = EMBER_SUMMARY_BAR (object);

  g_cancellable_cancel (self->in_flight);
  g_clear_object (&self->in_flight);
  g_clear_object (&self->state);
  g_clear_pointer (&self->overview, ember_overview_free);
  G_OBJECT_CLASS (ember_summary_bar_parent_class)->dispose (object);
}

static void
ember_summary_bar_class_init (EmberSummaryBarClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = ember_summary_bar_dispose;
  gtk_widget_class_set_template_from_resource (widget_class,
                                               EMBER_RESOURCE ("capture/summary-bar.ui"));
  gtk_widget_class_bind_template_child (widget_class, EmberSummaryBar, text);
  gtk_widget_class_bind_template_child (widget_class, EmberSummaryBar, link);
  gtk_widget_class_bind_template_callback (widget_class, follow);
  gtk_widget_class_bind_template_callback (widget_class, dismiss);
}

static void
ember_summary_bar_init (EmberSummaryBar *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

EmberSummaryBar *
ember_summary_bar_new (EmberViewState *state)
{
  EmberSummaryBar *self = g_object_new (EMBER_TYPE_SUMMARY_BAR, NULL);

  self->state = g_object_ref (state);
  return self;
}
