/* What every view of one capture shows, and what is selected in it.
 *
 * Views change the state, and redraw on its signals; they never talk to each other. A new query is
 * answered on a worker, and until then the last answer stays on screen. Opening another capture
 * makes a new state and new views. Main thread only.
 *
 * Signals, none with arguments:
 *   "query-changed"      at once, when the query is set
 *   "tree-changed"       when the answer to a query has arrived
 *   "profile-changed"    just before "tree-changed", when the tree is of a newer profile (more
 *                        samples or new names): function and node ids from before are void
 *   "selection-changed"  the selected function
 *   "search-changed"     the matches */
#pragma once

#include <gio/gio.h>

#include "analysis/call-tree.h"
#include "analysis/compare/comparison.h"
#include "analysis/functions.h"
#include "analysis/search.h"

#define EMBER_TYPE_VIEW_STATE (ember_view_state_get_type ())
G_DECLARE_FINAL_TYPE (EmberViewState, ember_view_state, EMBER, VIEW_STATE, GObject)

/* Starts with everything, grouped by process. g_object_run_dispose() abandons the work under way.
 */
EmberViewState *ember_view_state_new (EmberProfile *profile);

/* Of two captures at once. The profile is the joint one, and the tree and the functions are those
 * of comparison->both: their weights are only widths, and every figure comes from the comparison.
 */
EmberViewState *ember_view_state_new_comparing (EmberComparer *comparer, EmberQuery *query);
/* That of the tree on screen; NULL in a state of one capture. */
EmberComparison *ember_view_state_get_comparison (EmberViewState *self);

/* A later state of the same recording. The query, selection and search carry over. */
void ember_view_state_set_profile (EmberViewState *self, EmberProfile *profile);
/* That of the profile that was set last, for those who need a tree of their own. */
EmberAnalyzer *ember_view_state_get_analyzer (EmberViewState *self);
/* That of the tree on screen. Never NULL. */
EmberProfile *ember_view_state_get_profile (EmberViewState *self);

EmberQuery *ember_view_state_get_query (EmberViewState *self);
/* One step of undo. */
void ember_view_state_set_query (EmberViewState *self, EmberQuery *query);
/* For a drag: shows @query, but only the ember_view_state_set_query() that ends it is a step. */
void ember_view_state_preview_query (EmberViewState *self, EmberQuery *query);

gboolean ember_view_state_can_undo (EmberViewState *self);
gboolean ember_view_state_can_redo (EmberViewState *self);
void ember_view_state_undo (EmberViewState *self);
void ember_view_state_redo (EmberViewState *self);

/* Whether an answer is awaited. The property "busy" says so too. */
gboolean ember_view_state_is_busy (EmberViewState *self);

/* NULL until the first answer. */
EmberCallTree *ember_view_state_get_tree (EmberViewState *self);
EmberFunctionCosts *ember_view_state_get_functions (EmberViewState *self);

/* EMBER_NONE for no selection. When a transform takes the function out, the selection passes to the
 * caller that got its cost, if any did, and returns once the function is back. */
EmberFunctionId ember_view_state_get_selected (EmberViewState *self);
void ember_view_state_select (EmberViewState *self, EmberFunctionId function);
/* As that, for a function of @profile, which may be older than the one on screen. */
void ember_view_state_select_from (EmberViewState *self, const EmberProfile *profile,
                                   EmberFunctionId function);

/* NULL while nothing is searched for. */
EmberSearch *ember_view_state_get_search (EmberViewState *self);
void ember_view_state_set_search_text (EmberViewState *self, const char *text);
void ember_view_state_set_search_regex (EmberViewState *self, gboolean regex);
/* Why the text is no regular expression, or NULL. */
const char *ember_view_state_get_search_error (EmberViewState *self);
