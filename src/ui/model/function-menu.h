/* The menu of a view that shows functions: transforms, Show Source, and copying as text. */
#pragma once

#include <gtk/gtk.h>

#include "ui/model/view-state.h"

typedef struct {
  /* The call to copy, which need be no function. Where a view leaves the tree NULL, the heaviest
   * call of the selected function stands in. */
  EmberCallTree *tree;
  EmberNodeId node;
  /* In the view's coordinates: what a menu that was opened by a key points at. */
  GdkRectangle area;
} EmberMenuTarget;

/* Selects what is at @pointer, as a click would, and fills in what it knows of @target. For a key,
 * @pointer is NULL and the selection stays. Returns FALSE for no menu. */
typedef gboolean (*EmberAimMenu) (GtkWidget *view, const graphene_point_t *pointer,
                                  EmberMenuTarget *target);

/* Opens it on a right click, a long touch, Menu and Shift+F10. */
void ember_function_menu_attach (GtkWidget *view, EmberViewState *state, EmberAimMenu aim);
