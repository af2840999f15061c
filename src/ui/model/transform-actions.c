#include "ui/model/transform-actions.h"

#include <glib/gi18n.h>

#include "ui/model/wording.h"

#define NAME_ROOM 36

/* The commands before these are the EmberTransformKinds. */
enum {
  INVERT = EMBER_TRANSFORM_OWN_CODE + 1,
  THREADS_APART,
  N_COMMANDS,
  FIRST_SWITCH = EMBER_TRANSFORM_FOLD_RECURSION,
};

/* A key is also its item's mnemonic, so that it works while the menu is open. */
static const struct {
  const char *action;
  const char *key;
  const char *label;
} commands[N_COMMANDS] = {
  [EMBER_TRANSFORM_FOCUS] = { "capture.focus", "f", N_ ("_Focus on It") },
  [EMBER_TRANSFORM_MERGE] = { "capture.merge", "m", N_ ("_Merge into Its Callers") },
  [EMBER_TRANSFORM_DROP] = { "capture.drop", "d", N_ ("_Drop Its Samples") },
  [EMBER_TRANSFORM_COLLAPSE] = { "capture.collapse", "c", N_ ("_Collapse Its Library") },
  [EMBER_TRANSFORM_FOLD_RECURSION] = { "capture.fold-recursion", "r", N_ ("Fold _Recursion") },
  [EMBER_TRANSFORM_OWN_CODE] = { "capture.own-code", "o", N_ ("_Own Code Only") },
  [INVERT] = { "capture.invert", "i", N_ ("_Invert") },
  [THREADS_APART] = { "capture.threads-apart", "t", N_ ("_Threads Apart") },
};

static guint
get_command (GSimpleAction *action)
{
  return GPOINTER_TO_UINT (g_object_get_data (G_OBJECT (action), "command"));
}

/* NULL unless a function is selected that the tree on screen has. */
static const EmberFunction *
get_target (EmberViewState *state)
{
  const EmberFunctionCosts *costs = ember_view_state_get_functions (state);
  EmberFunctionId selected = ember_view_state_get_selected (state);

  if (selected == EMBER_NONE || costs == NULL || costs->total[selected] == 0)
    return NULL;
  return &costs->tree->profile->names->functions[selected];
}

static int
find_aimed (const EmberQuery *query, EmberTransformKind kind, const EmberFunction *function)
{
  EmberTransform transform = ember_transform_for_function (kind, function);

  return ember_query_find_transform (query, &transform);
}

static gboolean
can_aim (EmberViewState *state, EmberTransformKind kind)
{
  const EmberFunction *function = get_target (state);
  const EmberQuery *query = ember_view_state_get_query (state);

  /* A dropped function stays on screen until the worker has answered. */
  if (function == NULL || find_aimed (query, EMBER_TRANSFORM_DROP, function) >= 0)
    return FALSE;

  int place = find_aimed (query, kind, function);
  gboolean is_cut = ember_view_state_get_profile (state)->modules[function->module].kind ==
                    EMBER_MODULE_TRUNCATED;

  if (kind == EMBER_TRANSFORM_FOCUS)
    return place < 0 || (guint) place + 1 < query->n_transforms;
  return place < 0 && (kind == EMBER_TRANSFORM_DROP || !is_cut);
}

static gboolean
is_on (const EmberQuery *query, guint command)
{
  if (command == INVERT)
    return query->inverted;
  if (command == THREADS_APART)
    return query->grouping == EMBER_GROUP_THREADS;
  return ember_query_find_transform (query, &(EmberTransform){ .kind = command }) >= 0;
}

static EmberQuery *
apply (EmberViewState *state, guint command)
{
  const EmberQuery *query = ember_view_state_get_query (state);

  if (command == INVERT)
    return ember_query_with_inverted (query, !query->inverted);
  if (command == THREADS_APART)
    return ember_query_with_grouping (query, is_on (query, command) ? EMBER_GROUP_PROCESSES
                                                                    : EMBER_GROUP_THREADS);

  EmberTransform transform = ember_transform_for_function (command, get_target (state));
  if (command >= FIRST_SWITCH && is_on (query, command))
    return ember_query_without_transform (query,
                                          (guint) ember_query_find_transform (query, &transform));
  return ember_query_with_transform (query, &transform);
}

static void
on_activated (GSimpleAction *action, GVariant *parameter, EmberViewState *state)
{
  g_autoptr (EmberQuery) query = apply (state, get_command (action));

  ember_view_state_set_query (state, query);
}

static void
follow_state (EmberViewState *state, GSimpleAction *action)
{
  guint command = get_command (action);

  if (command < FIRST_SWITCH)
    g_simple_action_set_enabled (action, can_aim (state, command));
  else
    g_simple_action_set_state (
        action, g_variant_new_boolean (is_on (ember_view_state_get_query (state), command)));
}

static void
add_command (EmberViewState *state, GActionMap *actions, guint command)
{
  static const char *const changes[] = { "query-changed", "tree-changed", "selection-changed" };
  const char *name = commands[command].action + strlen ("capture.");
  g_autoptr (GSimpleAction) action =
      command < FIRST_SWITCH
          ? g_simple_action_new (name, NULL)
          : g_simple_action_new_stateful (name, NULL, g_variant_new_boolean (FALSE));

  g_object_set_data (G_OBJECT (action), "command", GUINT_TO_POINTER (command));
  g_signal_connect_object (action, "activate", G_CALLBACK (on_activated), state, 0);
  for (guint i = 0; i < G_N_ELEMENTS (changes); i++)
    g_signal_connect_object (state, changes[i], G_CALLBACK (follow_state), action, 0);
  follow_state (state, action);
  g_action_map_add_action (actions, G_ACTION (action));
}

static void
clear_transforms (GSimpleAction *action, GVariant *parameter, EmberViewState *state)
{
  g_autoptr (EmberQuery) plain =
      ember_query_with_transforms (ember_view_state_get_query (state), NULL, 0);
  g_autoptr (EmberQuery) top_down = ember_query_with_inverted (plain, FALSE);
  g_autoptr (EmberQuery) query = ember_query_with_grouping (top_down, EMBER_GROUP_PROCESSES);

  ember_view_state_set_query (state, query);
}

static void
enable_clearing (EmberViewState *state, GSimpleAction *action)
{
  const EmberQuery *query = ember_view_state_get_query (state);

  g_simple_action_set_enabled (action, query->n_transforms > 0 || is_on (query, INVERT) ||
                                           is_on (query, THREADS_APART));
}

void
ember_transform_actions_add (GtkWidget *owner, EmberViewState *state, GActionMap *actions)
{
  GtkShortcutController *keys = GTK_SHORTCUT_CONTROLLER (gtk_shortcut_controller_new ());
  g_autoptr (GSimpleAction) clear = g_simple_action_new ("clear-transforms", NULL);

  gtk_shortcut_controller_set_scope (keys, GTK_SHORTCUT_SCOPE_MANAGED);
  for (guint i = 0; i < N_COMMANDS; i++) {
    add_command (state, actions, i);
    gtk_shortcut_controller_add_shortcut (
        keys, gtk_shortcut_new (gtk_shortcut_trigger_parse_string (commands[i].key),
                                gtk_named_action_new (commands[i].action)));
  }
  gtk_widget_add_controller (owner, GTK_EVENT_CONTROLLER (keys));

  g_signal_connect_object (clear, "activate", G_CALLBACK (clear_transforms), state, 0);
  g_signal_connect_object (state, "query-changed", G_CALLBACK (enable_clearing), clear, 0);
  enable_clearing (state, clear);
  g_action_map_add_action (actions, G_ACTION (clear));
}

void
ember_menu_append_command (GMenu *menu, const char *label, const char *action,
                           const char *accelerator)
{
  g_autoptr (GMenuItem) item = g_menu_item_new (label, action);

  if (accelerator != NULL)
    g_menu_item_set_attribute (item, "accel", "s", accelerator);
  g_menu_append_item (menu, item);
}

char *
ember_menu_escape (const char *text)
{
  GString *label = g_string_new (text);

  g_string_replace (label, "_", "__", 0);
  return g_string_free (label, FALSE);
}

static char *
label_collapse (const EmberFunction *function)
{
  g_autofree char *module = ember_cut_middle (function->module_name, NAME_ROOM);
  g_autofree char *escaped = ember_menu_escape (module);

  /* Translators: %s is a library or a program */
  return g_strdup_printf (_ ("_Collapse %s"), escaped);
}

/* @function may be NULL. */
static void
append_aimed (GMenu *menu, const EmberFunction *function)
{
  g_autoptr (GMenu) section = g_menu_new ();
  g_autofree char *name = function != NULL ? ember_describe_name (function->name, NAME_ROOM)
                                           : g_strdup (_ ("Select a Function First"));

  for (guint i = 0; i < FIRST_SWITCH; i++) {
    g_autofree char *label = i == EMBER_TRANSFORM_COLLAPSE && function != NULL
                                 ? label_collapse (function)
                                 : g_strdup (_ (commands[i].label));

    ember_menu_append_command (section, label, commands[i].action, commands[i].key);
  }
  g_menu_append_section (menu, name, G_MENU_MODEL (section));
}

void
ember_transform_menu_append (GMenu *menu, EmberViewState *state, gboolean always)
{
  const EmberFunction *function = get_target (state);
  g_autoptr (GMenu) switches = g_menu_new ();

  if (function != NULL || always)
    append_aimed (menu, function);
  for (guint i = FIRST_SWITCH; i < N_COMMANDS; i++)
    ember_menu_append_command (switches, _ (commands[i].label), commands[i].action,
                               commands[i].key);
  g_menu_append_section (menu, NULL, G_MENU_MODEL (switches));
}
