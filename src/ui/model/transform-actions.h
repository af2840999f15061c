/* The commands that reshape stacks, with their keys and menu items. Each is one step of undo. */
#pragma once

#include <gtk/gtk.h>

#include "ui/model/view-state.h"

/* Adds to @actions, which must be reachable from @owner as "capture":
 *   focus, merge, drop, collapse                      for the selected function
 *   fold-recursion, invert, own-code, threads-apart   switches
 *   clear-transforms
 * Their keys work in the whole window while @owner is shown, unless the focused widget wants them.
 */
void ember_transform_actions_add (GtkWidget *owner, EmberViewState *state, GActionMap *actions);

/* Appends a section for the selected function and one of the switches. With no such function, the
 * first is left out, or with @always is there disabled. */
void ember_transform_menu_append (GMenu *menu, EmberViewState *state, gboolean always);

/* @accelerator is only shown, and may be NULL. */
void ember_menu_append_command (GMenu *menu, const char *label, const char *action,
                                const char *accelerator);
/* @text, which may come from a profile, as a menu item's label that has no mnemonic. */
char *ember_menu_escape (const char *text);
