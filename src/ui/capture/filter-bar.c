#include "ui/capture/filter-bar.h"

#include <glib/gi18n.h>

#include "analysis/format.h"
#include "ui/app/widgets.h"
#include "ui/model/wording.h"

/* More of one kind than this share a chip. */
#define MAX_CHIPS_OF_A_KIND 2
/* A quicker answer than this needs no spinner. */
#define PATIENCE_MS 300

typedef EmberQuery *(*WithIds) (const EmberQuery *query, const guint32 *ids, guint32 n);
typedef char *(*DescribeId) (const EmberProfile *profile, guint32 id);

typedef struct {
  GtkWidget *button;
  GtkLabel *label;
  EmberQuery *without; /* the query that a click goes to */
} Chip;

struct _EmberFilterBar {
  GtkBox parent_instance;

  GtkBox *chips;
  GtkLabel *denominator;
  GtkWidget *spinner;
  GtkLabel *matched;
  GtkEditable *search;
  GtkToggleButton *regex;

  EmberViewState *state;
  Chip shown[1 + 3 * MAX_CHIPS_OF_A_KIND];
  guint n_shown;
  guint patience;
};

G_DEFINE_FINAL_TYPE (EmberFilterBar, ember_filter_bar, GTK_TYPE_BOX)

static void
on_chip_clicked (EmberFilterBar *self, GtkWidget *button)
{
  g_autoptr (EmberQuery) query = NULL;

  for (guint i = 0; i < self->n_shown; i++)
    if (self->shown[i].button == button)
      query = ember_query_ref (self->shown[i].without);
  if (query != NULL)
    ember_view_state_set_query (self->state, query);
}

static void
make_chip (EmberFilterBar *self, Chip *chip)
{
  GtkBox *box = GTK_BOX (gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 4));

  chip->label = GTK_LABEL (ember_label_new (NULL, PANGO_ELLIPSIZE_MIDDLE, "numeric"));
  gtk_label_set_max_width_chars (chip->label, 32);
  gtk_box_append (box, GTK_WIDGET (chip->label));
  gtk_box_append (box, gtk_image_new_from_icon_name ("window-close-symbolic"));

  chip->button = g_object_new (GTK_TYPE_BUTTON, "child", box, "focus-on-click", FALSE, NULL);
  gtk_widget_add_css_class (chip->button, "chip");
  g_signal_connect_swapped (chip->button, "clicked", G_CALLBACK (on_chip_clicked), self);
  gtk_box_append (self->chips, chip->button);
}

/* Takes @text and @without. */
static void
add_chip (EmberFilterBar *self, char *text, EmberQuery *without)
{
  Chip *chip = &self->shown[self->n_shown++];
  g_autofree char *purpose = g_strdup_printf (_ ("Remove the filter %s"), text);

  if (chip->button == NULL)
    make_chip (self, chip);
  g_clear_pointer (&chip->without, ember_query_unref);
  chip->without = without;
  gtk_label_set_text (chip->label, text);
  gtk_widget_set_tooltip_text (chip->button, purpose);
  ember_widget_set_accessible_name (chip->button, purpose);
  gtk_widget_set_visible (chip->button, TRUE);
  g_free (text);
}

static char *
describe_range (const EmberProfile *profile, const EmberQuery *query)
{
  gint64 to_ns = MIN (query->to_ns, MAX (profile->duration_ns, query->from_ns));
  gint64 step_ns = MAX (1, (to_ns - query->from_ns) / 100);

  return g_strdup_printf ("%s – %s", ember_format_time (query->from_ns, step_ns).text,
                          ember_format_time (to_ns, step_ns).text);
}

static char *
describe_cpu (const EmberProfile *profile, guint32 cpu)
{
  return g_strdup_printf (_ ("CPU %u"), cpu);
}

static char *
describe_thread (const EmberProfile *profile, guint32 thread)
{
  g_autofree char *name = ember_describe_thread (profile, thread);

  return g_strdup_printf (_ ("Thread %s"), name);
}

/* Takes @together, which names all of @set at once. */
static void
add_chips (EmberFilterBar *self, const EmberIdSet *set, WithIds with, DescribeId describe,
           char *together)
{
  const EmberQuery *query = ember_view_state_get_query (self->state);

  if (set->len > MAX_CHIPS_OF_A_KIND) {
    add_chip (self, together, with (query, NULL, 0));
    return;
  }
  for (guint32 i = 0; i < set->len; i++) {
    guint32 others[MAX_CHIPS_OF_A_KIND];

    memcpy (others, set->ids, set->len * sizeof *others);
    others[i] = others[set->len - 1];
    add_chip (self, describe (ember_view_state_get_profile (self->state), set->ids[i]),
              with (query, others, set->len - 1));
  }
  g_free (together);
}

static void
show_chips (EmberFilterBar *self)
{
  const EmberQuery *query = ember_view_state_get_query (self->state);
  guint n_processes = query->processes.len, n_threads = query->threads.len;
  guint n_cpus = query->cpus.len;

  self->n_shown = 0;
  if (ember_query_has_range (query))
    add_chip (self, describe_range (ember_view_state_get_profile (self->state), query),
              ember_query_with_range (query, 0, G_MAXINT64));
  add_chips (self, &query->processes, ember_query_with_processes, ember_describe_process,
             g_strdup_printf (ngettext ("%u process", "%u processes", n_processes), n_processes));
  add_chips (self, &query->threads, ember_query_with_threads, describe_thread,
             g_strdup_printf (ngettext ("%u thread", "%u threads", n_threads), n_threads));
  add_chips (self, &query->cpus, ember_query_with_cpus, describe_cpu,
             g_strdup_printf (ngettext ("%u CPU", "%u CPUs", n_cpus), n_cpus));

  for (guint i = self->n_shown; i < G_N_ELEMENTS (self->shown); i++)
    if (self->shown[i].button != NULL)
      gtk_widget_set_visible (self->shown[i].button, FALSE);
  gtk_widget_set_visible (GTK_WIDGET (self->chips), self->n_shown > 0);
}

static void
show_denominator (EmberFilterBar *self)
{
  const EmberCallTree *tree = ember_view_state_get_tree (self->state);
  guint64 weight = tree->total[EMBER_ROOT_NODE];
  g_autofree char *cost =
      ember_describe_weight (&tree->profile->metrics[tree->query->metric], weight);
  g_autofree char *text = NULL;

  if (ember_query_is_filtered (tree->query))
    /* Translators: "3.61 s of CPU time, 37.0% of the capture" */
    text = g_strdup_printf (_ ("%s, %s of the capture"), cost,
                            ember_format_share (weight, tree->profile_weight).text);
  else
    /* Translators: "9.80 s of CPU time, the whole capture" */
    text = g_strdup_printf (_ ("%s, the whole capture"), cost);
  gtk_label_set_text (self->denominator, text);
}

static void
show_matches (EmberFilterBar *self)
{
  const EmberCallTree *tree = ember_view_state_get_tree (self->state);
  const EmberSearch *search = ember_view_state_get_search (self->state);
  const char *fault = ember_view_state_get_search_error (self->state);
  g_autofree char *text = NULL;

  if (fault != NULL)
    text = g_strdup (_ ("Not a regular expression"));
  else if (search != NULL && search->n_matches == 0)
    text = g_strdup (_ ("No function matches"));
  else if (search != NULL)
    text = g_strdup_printf (
        ngettext ("%s function matches: %s, %s", "%s functions match: %s, %s", search->n_matches),
        ember_format_count (search->n_matches).text,
        ember_format_weight (search->weight, ember_tree_get_unit (tree)).text,
        ember_format_share (search->weight, tree->total[EMBER_ROOT_NODE]).text);

  gtk_label_set_text (self->matched, text);
  gtk_widget_set_visible (GTK_WIDGET (self->matched), text != NULL);
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->matched), fault);
  ember_widget_set_class (GTK_WIDGET (self->search), "error", fault != NULL);
}

static gboolean
on_impatient (gpointer data)
{
  EmberFilterBar *self = data;

  self->patience = 0;
  gtk_widget_set_visible (self->spinner, TRUE);
  return G_SOURCE_REMOVE;
}

static void
show_busy (EmberFilterBar *self)
{
  g_clear_handle_id (&self->patience, g_source_remove);
  if (ember_view_state_is_busy (self->state))
    self->patience = g_timeout_add (PATIENCE_MS, on_impatient, self);
  else
    gtk_widget_set_visible (self->spinner, FALSE);
}

static void
on_search_changed (EmberFilterBar *self)
{
  ember_view_state_set_search_regex (self->state, gtk_toggle_button_get_active (self->regex));
  ember_view_state_set_search_text (self->state, gtk_editable_get_text (self->search));
}

static void
leave_search (EmberFilterBar *self)
{
  gtk_widget_activate_action (GTK_WIDGET (self), "capture.focus-view", NULL);
}

static void
on_search_stopped (EmberFilterBar *self)
{
  ember_filter_bar_clear_search (self);
  leave_search (self);
}

void
ember_filter_bar_focus_search (EmberFilterBar *self)
{
  gtk_widget_grab_focus (GTK_WIDGET (self->search));
  gtk_editable_select_region (self->search, 0, -1);
}

gboolean
ember_filter_bar_clear_search (EmberFilterBar *self)
{
  if (*gtk_editable_get_text (self->search) == '\0')
    return FALSE;
  gtk_editable_set_text (self->search, "");
  return TRUE;
}

static void
ember_filter_bar_finalize (GObject *object)
{
  EmberFilterBar *self = EMBER_FILTER_BAR (object);

  for (guint i = 0; i < G_N_ELEMENTS (self->shown); i++)
    g_clear_pointer (&self->shown[i].without, ember_query_unref);
  g_clear_handle_id (&self->patience, g_source_remove);
  g_object_unref (self->state);
  G_OBJECT_CLASS (ember_filter_bar_parent_class)->finalize (object);
}

static void
ember_filter_bar_class_init (EmberFilterBarClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = ember_filter_bar_finalize;

  gtk_widget_class_set_template_from_resource (widget_class,
                                               EMBER_RESOURCE ("capture/filter-bar.ui"));
  gtk_widget_class_bind_template_child (widget_class, EmberFilterBar, chips);
  gtk_widget_class_bind_template_child (widget_class, EmberFilterBar, denominator);
  gtk_widget_class_bind_template_child (widget_class, EmberFilterBar, spinner);
  gtk_widget_class_bind_template_child (widget_class, EmberFilterBar, matched);
  gtk_widget_class_bind_template_child (widget_class, EmberFilterBar, search);
  gtk_widget_class_bind_template_child (widget_class, EmberFilterBar, regex);
  gtk_widget_class_bind_template_callback (widget_class, on_search_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_search_stopped);
  gtk_widget_class_bind_template_callback (widget_class, leave_search);
}

static void
ember_filter_bar_init (EmberFilterBar *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  ember_widget_set_accessible_name (GTK_WIDGET (self->regex), _ ("Regular Expression"));
}

GtkWidget *
ember_filter_bar_new (EmberViewState *state)
{
  EmberFilterBar *self = g_object_new (EMBER_TYPE_FILTER_BAR, NULL);

  self->state = g_object_ref (state);
  g_signal_connect_object (state, "query-changed", G_CALLBACK (show_chips), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (state, "tree-changed", G_CALLBACK (show_denominator), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (state, "search-changed", G_CALLBACK (show_matches), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (state, "notify::busy", G_CALLBACK (show_busy), self, G_CONNECT_SWAPPED);
  show_busy (self);
  return GTK_WIDGET (self);
}
