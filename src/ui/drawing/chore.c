#include "ui/drawing/chore.h"

#define KEY "ember-chore"

typedef struct {
  const EmberChore *chore;
  gpointer job; /* under way, or NULL */
} Runner;

static void
work_on_worker (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  const Runner *runner = data;

  runner->chore->work (runner->job);
  g_task_return_boolean (task, TRUE);
}

/* The task has no source object, since a worker could be the last to let go of that. */
static void
on_done (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (GtkWidget) widget = data;
  Runner *runner = g_object_get_data (G_OBJECT (widget), KEY);

  if (gtk_widget_get_root (widget) != NULL)
    runner->chore->show (widget, runner->job);
  runner->chore->free (g_steal_pointer (&runner->job));
  ember_chore_check (widget);
}

void
ember_chore_check (GtkWidget *widget)
{
  Runner *runner = g_object_get_data (G_OBJECT (widget), KEY);

  if (runner->job != NULL || !gtk_widget_get_mapped (widget))
    return;
  runner->job = runner->chore->plan (widget);
  if (runner->job == NULL)
    return;

  g_autoptr (GTask) task = g_task_new (NULL, NULL, on_done, g_object_ref (widget));
  g_task_set_task_data (task, runner, NULL);
  g_task_run_in_thread (task, work_on_worker);
}

void
ember_chore_attach (GtkWidget *widget, const EmberChore *chore)
{
  Runner runner = { chore, NULL };

  g_object_set_data_full (G_OBJECT (widget), KEY, g_memdup2 (&runner, sizeof runner), g_free);
  g_signal_connect_after (widget, "map", G_CALLBACK (ember_chore_check), NULL);
}
