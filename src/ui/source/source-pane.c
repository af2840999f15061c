#include "ui/source/source-pane.h"

#include <glib/gi18n.h>

#include "analysis/format.h"
#include "analysis/layout/short-name.h"
#include "ui/app/compat.h"
#include "ui/app/widgets.h"
#include "ui/model/wording.h"
#include "ui/source/listings.h"

#define SPINNER_DELAY_MS 150

struct _EmberSourcePane {
  GtkBox parent_instance;

  GtkLabel *title, *subtitle, *caution;
  GtkDropDown *files;
  GtkStringList *file_names;
  GtkWidget *spinner, *caution_bar, *locate;
  EmberListings *listings;

  EmberViewState *state;
  EmberDocument *document;
  GSimpleAction *mode;
  GPtrArray *source_maps;
  gboolean is_updating; /* the header, so that what it reports is not the user's doing */

  EmberAnnotator *annotator; /* NULL while a worker has it */
  gboolean outdated;
  guint spinner_id;
  char *wanted_path; /* with wanted_line: where to go once the answer is there */
  guint32 wanted_line;
  char *locating; /* the recorded path that the file chooser is open for */
};

G_DEFINE_FINAL_TYPE (EmberSourcePane, ember_source_pane, GTK_TYPE_BOX)

typedef struct {
  GWeakRef pane;
  EmberAnnotator *annotator;
  EmberCallTree *tree;
  EmberFunctionId function;
  EmberDocument *document;
  GStrv source_maps;
  EmberCodePages *pages;
} Job;

static void update (EmberSourcePane *self);

static void
job_free (gpointer data)
{
  Job *job = data;

  g_weak_ref_clear (&job->pane);
  g_clear_pointer (&job->annotator, ember_annotator_free);
  ember_call_tree_unref (job->tree);
  g_clear_pointer (&job->document, ember_document_unref);
  g_strfreev (job->source_maps);
  g_clear_pointer (&job->pages, ember_code_pages_free);
  g_free (job);
}

static void
annotate_on_worker (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  Job *job = data;
  EmberAnnotateOptions options = { job->document,
                                   { (const char *const *) job->source_maps, NULL } };

  job->pages = ember_code_pages_new (
      ember_annotate (job->annotator, job->tree, &(EmberIdSet){ &job->function, 1 }, &options));
  g_task_return_boolean (task, TRUE);
}

static void
on_annotated (GObject *source, GAsyncResult *task, gpointer data)
{
  Job *job = g_task_get_task_data (G_TASK (task));
  g_autoptr (EmberSourcePane) self = g_weak_ref_get (&job->pane);

  if (self == NULL || self->state == NULL)
    return;
  self->annotator = g_steal_pointer (&job->annotator);
  g_clear_handle_id (&self->spinner_id, g_source_remove);
  gtk_widget_set_visible (self->spinner, FALSE);

  if (job->tree->profile == ember_view_state_get_profile (self->state) &&
      job->function == ember_view_state_get_selected (self->state)) {
    g_autofree char *path = g_steal_pointer (&self->wanted_path);

    ember_listings_show (self->listings, g_steal_pointer (&job->pages));
    ember_listings_go_to_line (self->listings, path, self->wanted_line);
  }
  if (self->outdated)
    update (self);
}

static gboolean
show_spinner (gpointer data)
{
  EmberSourcePane *self = data;

  self->spinner_id = 0;
  gtk_widget_set_visible (self->spinner, TRUE);
  return G_SOURCE_REMOVE;
}

static void
update (EmberSourcePane *self)
{
  EmberCallTree *tree = ember_view_state_get_tree (self->state);
  EmberFunctionId function = ember_view_state_get_selected (self->state);

  self->outdated = self->annotator == NULL;
  if (!gtk_widget_get_visible (GTK_WIDGET (self)))
    return;
  if (tree == NULL || function == EMBER_NONE) {
    ember_listings_show_notice (
        self->listings, _ ("No Function Selected"),
        _ ("Select a function to see the cost of its lines and instructions."));
    return;
  }
  if (self->outdated)
    return;

  g_autoptr (GTask) task = g_task_new (NULL, NULL, on_annotated, NULL);
  Job *job = g_new0 (Job, 1);
  g_weak_ref_init (&job->pane, self);
  job->annotator = g_steal_pointer (&self->annotator);
  job->tree = ember_call_tree_ref (tree);
  job->function = function;
  job->document = self->document != NULL ? ember_document_ref (self->document) : NULL;
  job->source_maps = g_strdupv ((GStrv) self->source_maps->pdata);
  self->spinner_id = g_timeout_add (SPINNER_DELAY_MS, show_spinner, self);
  g_task_set_task_data (task, job, job_free);
  g_task_run_in_thread (task, annotate_on_worker);
}

static void
list_files (EmberSourcePane *self, const EmberAnnotation *annotation,
            const EmberAnnotatedFile *shown)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new_null_terminated (0, g_free, TRUE);
  guint n_old = g_list_model_get_n_items (G_LIST_MODEL (self->file_names));
  gboolean is_same = n_old == annotation->files->len;

  for (guint i = 0; i < annotation->files->len; i++) {
    g_ptr_array_add (names,
                     g_filename_display_basename (ember_annotation_get_file (annotation, i)->path));
    is_same =
        is_same && g_str_equal (names->pdata[i], gtk_string_list_get_string (self->file_names, i));
  }
  if (!is_same)
    gtk_string_list_splice (self->file_names, 0, n_old, (const char *const *) names->pdata);
  gtk_drop_down_set_selected (self->files,
                              (guint) (shown - ember_annotation_get_file (annotation, 0)));
}

/* What makes the figures on show less than they seem, or NULL. */
static char *
choose_caution (const EmberAnnotation *annotation, const EmberAnnotatedFile *file,
                EmberListingMode mode)
{
  EmberUnit unit = ember_tree_get_unit (annotation->tree);
  gboolean has_weight = annotation->unlisted > 0 || annotation->unplaced > 0 ||
                        (file != NULL && file->lines->len > 0);

  if (annotation->instructions->len > 0)
    has_weight |=
        ember_annotation_get_instruction (annotation, annotation->hottest_instruction)->total > 0;
  /* Assembly quotes the source too. */
  if (file != NULL && file->caution != NULL &&
      (file->source != NULL || (mode & EMBER_LISTING_SOURCE)))
    return g_utf8_make_valid (file->caution, -1);
  if (!has_weight)
    return g_strdup (_ ("No sample that passes the filters has this function on its stack."));
  if ((mode & EMBER_LISTING_ASSEMBLY) && annotation->why_no_code == NULL &&
      annotation->unlisted > 0)
    return g_strdup_printf (_ ("%s is in copies of this function that are not listed."),
                            ember_format_weight (annotation->unlisted, unit).text);
  if (mode == EMBER_LISTING_SOURCE && file != NULL && annotation->unplaced > 0)
    return g_strdup_printf (_ ("%s is in code that has no line. Assembly shows it."),
                            ember_format_weight (annotation->unplaced, unit).text);
  return NULL;
}

static void
show_titles (EmberSourcePane *self, const EmberAnnotation *annotation,
             const EmberAnnotatedFile *file)
{
  const EmberFunction *function =
      &annotation->tree->profile->names->functions[annotation->function];
  g_autofree char *name = ember_name_shorten (function->name, EMBER_NAME_NO_ARGUMENTS);
  g_autofree char *title =
      g_filename_display_basename (file != NULL ? file->path : function->module_name);
  g_autofree char *path =
      file != NULL ? ember_path_for_display (file->found_at != NULL ? file->found_at : file->path)
                   : NULL;
  g_autofree char *subtitle =
      g_strjoin (" · ", name,
                 file != NULL ? ember_annotated_file_describe (file) : _ ("no source lines"), NULL);

  gtk_label_set_text (self->title, title);
  gtk_label_set_text (self->subtitle, subtitle);
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->title), path);
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->files), path);
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->subtitle),
                               file != NULL ? function->name : annotation->why_no_lines);
}

static void
update_header (EmberSourcePane *self)
{
  const EmberAnnotation *annotation = ember_listings_get_annotation (self->listings);
  const EmberAnnotatedFile *file = ember_listings_get_file (self->listings);
  EmberListingMode mode = ember_listings_get_mode (self->listings);
  g_autofree char *caution = annotation != NULL ? choose_caution (annotation, file, mode) : NULL;
  gboolean has_choice = annotation != NULL && file != NULL && annotation->files->len > 1;

  self->is_updating = TRUE;
  if (annotation != NULL) {
    show_titles (self, annotation, file);
  } else {
    gtk_label_set_text (self->title, _ ("Source"));
    gtk_label_set_text (self->subtitle, "");
  }
  if (has_choice)
    list_files (self, annotation, file);
  gtk_widget_set_visible (GTK_WIDGET (self->files), has_choice);
  gtk_widget_set_visible (GTK_WIDGET (self->title), !has_choice);
  gtk_label_set_text (self->caution, caution);
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->caution), caution);
  gtk_widget_set_visible (self->caution_bar, caution != NULL);
  gtk_widget_set_visible (self->locate, file != NULL && file->caution != NULL);
  g_simple_action_set_state (self->mode, g_variant_new_int32 ((gint32) mode));
  self->is_updating = FALSE;
}

static void
on_file_chosen (EmberSourcePane *self)
{
  guint index = gtk_drop_down_get_selected (self->files);
  const EmberAnnotation *annotation = self->state != NULL && !self->is_updating
                                          ? ember_listings_get_annotation (self->listings)
                                          : NULL;

  if (annotation != NULL && index < annotation->files->len)
    ember_listings_go_to_line (self->listings, ember_annotation_get_file (annotation, index)->path,
                               0);
}

static void
on_located (gpointer owner, const char *path)
{
  EmberSourcePane *self = owner;

  g_ptr_array_insert (self->source_maps, 0, ember_source_map_between (self->locating, path));
  update (self);
  gtk_widget_grab_focus (GTK_WIDGET (self->listings));
}

static void
locate (GtkWidget *widget, const char *action, GVariant *parameter)
{
  EmberSourcePane *self = EMBER_SOURCE_PANE (widget);
  const EmberAnnotatedFile *file = ember_listings_get_file (self->listings);

  if (file == NULL)
    return;

  g_autofree char *name = g_filename_display_basename (file->path);
  g_autofree char *title = g_strdup_printf (_ ("Locate “%s”"), name);
  g_free (self->locating);
  self->locating = g_strdup (file->path);
  ember_choose_path (widget, EMBER_CHOOSE_OPEN, title, NULL, on_located);
}

static void
open_pane (EmberSourcePane *self)
{
  GtkPaned *paned = GTK_PANED (gtk_widget_get_parent (GTK_WIDGET (self)));
  gboolean was_placed;

  g_object_get (paned, "position-set", &was_placed, NULL);
  if (!was_placed)
    gtk_paned_set_position (paned, gtk_widget_get_height (GTK_WIDGET (paned)) * 2 / 5);
  gtk_widget_set_visible (GTK_WIDGET (self), TRUE);
  update (self);
  gtk_widget_grab_focus (GTK_WIDGET (self->listings));
}

static void
show_source (GSimpleAction *action, GVariant *line, gpointer data)
{
  EmberSourcePane *self = data;

  g_clear_pointer (&self->wanted_path, g_free);
  if (line != NULL)
    g_variant_get (line, "(su)", &self->wanted_path, &self->wanted_line);
  open_pane (self);
}

static void
change_mode (GSimpleAction *action, GVariant *value, gpointer self)
{
  gint32 mode = CLAMP (g_variant_get_int32 (value), EMBER_LISTING_SOURCE, EMBER_LISTING_BOTH);

  ember_listings_set_mode (EMBER_SOURCE_PANE (self)->listings, (EmberListingMode) mode);
}

static void
close_pane (GtkWidget *widget, const char *action, GVariant *parameter)
{
  gtk_widget_activate_action (widget, "capture.focus-view", NULL);
  gtk_widget_set_visible (widget, FALSE);
  ember_listings_show_notice (EMBER_SOURCE_PANE (widget)->listings, NULL, NULL);
}

static void
go_back (GtkWidget *widget, const char *action, GVariant *parameter)
{
  ember_listings_go_back (EMBER_SOURCE_PANE (widget)->listings);
}

void
ember_source_pane_set_document (EmberSourcePane *self, EmberDocument *document)
{
  g_clear_pointer (&self->document, ember_document_unref);
  self->document = ember_document_ref (document);
  update (self);
}

static void
ember_source_pane_dispose (GObject *object)
{
  EmberSourcePane *self = EMBER_SOURCE_PANE (object);

  g_clear_handle_id (&self->spinner_id, g_source_remove);
  if (self->state != NULL)
    g_signal_handlers_disconnect_by_data (self->state, self);
  g_clear_object (&self->state);
  G_OBJECT_CLASS (ember_source_pane_parent_class)->dispose (object);
}

static void
ember_source_pane_finalize (GObject *object)
{
  EmberSourcePane *self = EMBER_SOURCE_PANE (object);

  g_clear_pointer (&self->document, ember_document_unref);
  g_clear_pointer (&self->annotator, ember_annotator_free);
  g_ptr_array_unref (self->source_maps);
  g_free (self->wanted_path);
  g_free (self->locating);
  G_OBJECT_CLASS (ember_source_pane_parent_class)->finalize (object);
}

static void
ember_source_pane_class_init (EmberSourcePaneClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = ember_source_pane_dispose;
  G_OBJECT_CLASS (klass)->finalize = ember_source_pane_finalize;

  gtk_widget_class_install_action (widget_class, "source.close", NULL, close_pane);
  gtk_widget_class_install_action (widget_class, "source.locate", NULL, locate);
  gtk_widget_class_install_action (widget_class, "source.back", NULL, go_back);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Escape, 0, "source.close", NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_l, 0, "source.locate", NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_u, 0, "source.back", NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_s, 0, "capture.source-mode", "i",
                                       EMBER_LISTING_SOURCE);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_a, 0, "capture.source-mode", "i",
                                       EMBER_LISTING_ASSEMBLY);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_b, 0, "capture.source-mode", "i",
                                       EMBER_LISTING_BOTH);

  g_type_ensure (EMBER_TYPE_LISTINGS);
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_GROUP);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               EMBER_RESOURCE ("source/source-pane.ui"));
  gtk_widget_class_bind_template_child (widget_class, EmberSourcePane, title);
  gtk_widget_class_bind_template_child (widget_class, EmberSourcePane, subtitle);
  gtk_widget_class_bind_template_child (widget_class, EmberSourcePane, files);
  gtk_widget_class_bind_template_child (widget_class, EmberSourcePane, file_names);
  gtk_widget_class_bind_template_child (widget_class, EmberSourcePane, spinner);
  gtk_widget_class_bind_template_child (widget_class, EmberSourcePane, caution_bar);
  gtk_widget_class_bind_template_child (widget_class, EmberSourcePane, caution);
  gtk_widget_class_bind_template_child (widget_class, EmberSourcePane, locate);
  gtk_widget_class_bind_template_child (widget_class, EmberSourcePane, listings);
  gtk_widget_class_bind_template_callback (widget_class, on_file_chosen);
  gtk_widget_class_bind_template_callback (widget_class, update_header);
}

static void
ember_source_pane_init (EmberSourcePane *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  self->annotator = ember_annotator_new ();
  self->source_maps = g_ptr_array_new_null_terminated (0, g_free, TRUE);
}

EmberSourcePane *
ember_source_pane_new (EmberViewState *state, GActionMap *actions, GtkPaned *paned)
{
  static const GActionEntry entries[] = {
    { .name = "source", .activate = show_source },
    { .name = "source-line", .activate = show_source, .parameter_type = "(su)" },
    { .name = "source-mode", .parameter_type = "i", .state = "1", .change_state = change_mode },
  };
  EmberSourcePane *self = g_object_new (EMBER_TYPE_SOURCE_PANE, NULL);
  GtkEventController *keys = gtk_shortcut_controller_new ();

  self->state = g_object_ref (state);
  g_action_map_add_action_entries (actions, entries, G_N_ELEMENTS (entries), self);
  self->mode = G_SIMPLE_ACTION (g_action_map_lookup_action (actions, "source-mode"));
  g_signal_connect_swapped (state, "tree-changed", G_CALLBACK (update), self);
  g_signal_connect_swapped (state, "selection-changed", G_CALLBACK (update), self);

  gtk_shortcut_controller_add_shortcut (
      GTK_SHORTCUT_CONTROLLER (keys),
      gtk_shortcut_new (gtk_shortcut_trigger_parse_string ("Return|KP_Enter"),
                        gtk_named_action_new ("capture.source")));
  gtk_widget_add_controller (gtk_paned_get_start_child (paned), keys);
  gtk_paned_set_end_child (paned, GTK_WIDGET (self));
  return self;
}
