#include "ui/status/symbol-job.h"

#include <glib/gi18n.h>

#include "ui/app/widgets.h"

#define TICK_MS 150

typedef struct {
  EmberDocument *document;
  EmberSymbolSource source;
  char *path;

  GMutex lock; /* over the progress */
  char *module_name;
  double fraction;
} Search;

struct _EmberSymbolJob {
  GtkBox parent_instance;

  GtkLabel *label;
  GtkProgressBar *bar;

  GTask *task; /* NULL while idle */
  guint tick;
};

G_DEFINE_FINAL_TYPE (EmberSymbolJob, ember_symbol_job, GTK_TYPE_BOX)

static guint finished_signal;

static void
search_free (gpointer data)
{
  Search *search = data;

  ember_document_unref (search->document);
  g_mutex_clear (&search->lock);
  g_free (search->module_name);
  g_free (search->path);
  g_free (search);
}

static void
on_progress (const char *module_name, guint done, guint total, gpointer data)
{
  Search *search = data;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&search->lock);

  g_free (search->module_name);
  search->module_name = g_strdup (module_name);
  search->fraction = (double) done / MAX (total, 1);
}

static void
search_on_worker (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  Search *search = data;
  const char *folders[] = { search->path, NULL };
  EmberSymbolOptions options = {
    .symbol_dirs = search->source == EMBER_SYMBOLS_FROM_FOLDER ? folders : NULL,
    .sysroot = search->source == EMBER_SYMBOLS_FROM_SYSROOT ? search->path : NULL,
    .download = search->path == NULL,
  };
  GError *error = NULL;
  guint n_improved = 0;

  if (ember_document_add_symbols (search->document, &options, on_progress, search, &n_improved,
                                  cancellable, &error))
    g_task_return_int (task, n_improved);
  else
    g_task_return_error (task, error);
}

static gboolean
show_progress (gpointer data)
{
  EmberSymbolJob *self = data;
  Search *search = g_task_get_task_data (self->task);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&search->lock);
  g_autofree char *text = NULL;

  if (search->module_name == NULL)
    text = g_strdup (_ ("Looking for symbols…"));
  else if (search->path == NULL)
    text = g_strdup_printf (_ ("Downloading symbols for %s…"), search->module_name);
  else
    text = g_strdup_printf (_ ("Looking for the symbols of %s…"), search->module_name);
  gtk_label_set_text (self->label, text);
  gtk_progress_bar_set_fraction (self->bar, search->fraction);
  return G_SOURCE_CONTINUE;
}

static void
stop_showing (EmberSymbolJob *self)
{
  g_clear_handle_id (&self->tick, g_source_remove);
  g_clear_object (&self->task);
  gtk_widget_set_visible (GTK_WIDGET (self), FALSE);
}

static char *
describe_outcome (const Search *search, guint n_improved)
{
  if (n_improved > 0)
    return g_strdup_printf (
        ngettext ("Added symbols for %u module", "Added symbols for %u modules", n_improved),
        n_improved);
  if (search->source == EMBER_SYMBOLS_FROM_SERVERS_UNASKED)
    return NULL;
  return g_strdup (search->path != NULL ? _ ("That folder has no further symbols for these builds")
                                        : _ ("The servers gave no further symbols"));
}

static void
on_searched (GObject *source, GAsyncResult *result, gpointer data)
{
  EmberSymbolJob *self = EMBER_SYMBOL_JOB (source);
  GTask *task = G_TASK (result);
  g_autoptr (GError) error = NULL;
  gssize n_improved = g_task_propagate_int (task, &error);
  g_autofree char *message = NULL;

  /* A search that was cancelled too late has changed the document all the same. */
  if (task == self->task)
    stop_showing (self);
  else if (n_improved <= 0)
    return;

  message = error != NULL ? g_utf8_make_valid (error->message, -1)
                          : describe_outcome (g_task_get_task_data (task), (guint) n_improved);
  g_signal_emit (self, finished_signal, 0, n_improved > 0, message);
}

void
ember_symbol_job_cancel (EmberSymbolJob *self)
{
  if (self->task != NULL)
    g_cancellable_cancel (g_task_get_cancellable (self->task));
  stop_showing (self);
}

void
ember_symbol_job_start (EmberSymbolJob *self, EmberDocument *document, EmberSymbolSource source,
                        const char *path)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  Search *search = g_new0 (Search, 1);

  search->document = ember_document_ref (document);
  search->source = source;
  search->path = g_strdup (path);
  g_mutex_init (&search->lock);

  ember_symbol_job_cancel (self);
  self->task = g_task_new (self, cancellable, on_searched, NULL);
  g_task_set_check_cancellable (self->task, FALSE);
  g_task_set_task_data (self->task, search, search_free);
  g_task_run_in_thread (self->task, search_on_worker);

  self->tick = g_timeout_add (TICK_MS, show_progress, self);
  show_progress (self);
  gtk_widget_set_visible (GTK_WIDGET (self), TRUE);
}

static void
ember_symbol_job_unrealize (GtkWidget *widget)
{
  ember_symbol_job_cancel (EMBER_SYMBOL_JOB (widget));
  GTK_WIDGET_CLASS (ember_symbol_job_parent_class)->unrealize (widget);
}

static void
ember_symbol_job_class_init (EmberSymbolJobClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  widget_class->unrealize = ember_symbol_job_unrealize;
  finished_signal = g_signal_new ("finished", EMBER_TYPE_SYMBOL_JOB, G_SIGNAL_RUN_LAST, 0, NULL,
                                  NULL, NULL, G_TYPE_NONE, 2, G_TYPE_BOOLEAN, G_TYPE_STRING);

  gtk_widget_class_set_template_from_resource (widget_class,
                                               EMBER_RESOURCE ("status/symbol-job.ui"));
  gtk_widget_class_bind_template_child (widget_class, EmberSymbolJob, label);
  gtk_widget_class_bind_template_child (widget_class, EmberSymbolJob, bar);
  gtk_widget_class_bind_template_callback (widget_class, ember_symbol_job_cancel);
}

static void
ember_symbol_job_init (EmberSymbolJob *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
