/* What changed between the window's capture and another. */
#pragma once

#include <gtk/gtk.h>

#include "ui/model/view-state.h"

#define EMBER_TYPE_COMPARE_PAGE (ember_compare_page_get_type ())
G_DECLARE_FINAL_TYPE (EmberComparePage, ember_compare_page, EMBER, COMPARE_PAGE, GtkBox)

typedef struct {
  EmberProfile *profile; /* or NULL, to read it from the path */
  char *path;
  char *name; /* for people */
} EmberCompared;

/* Copies the @sides. @query is on the profile of @query_side, and gives the metric too. Its range
 * and its CPUs mean nothing in another run, and are left out. @follower is a state of the side
 * after, which is kept to the page's filters and transforms. */
EmberComparePage *ember_compare_page_new (const EmberCompared sides[EMBER_N_SIDES],
                                          EmberQuery *query, EmberSide query_side,
                                          EmberViewState *follower);

/* For the window to insert as "capture" while the page is shown. */
GActionGroup *ember_compare_page_get_actions (EmberComparePage *self);
