/* One page of code, highlighted, with heat behind each row and its cost beside it.
 *
 * Signals, none with arguments: "moved", when the user has chosen a row; "activated", on Enter;
 * "link-clicked", on a click on the target of a jump, whose row is then the chosen one. */
#pragma once

#include <gtksourceview/gtksource.h>

#include "ui/source/code-page.h"

#define EMBER_TYPE_CODE_VIEW (ember_code_view_get_type ())
G_DECLARE_FINAL_TYPE (EmberCodeView, ember_code_view, EMBER, CODE_VIEW, GtkSourceView)

/* @page, which may be NULL, must last until the next call. Returns whether its text is another than
 * before; if not, the view stays where it is. */
gboolean ember_code_view_show (EmberCodeView *self, const EmberCodePage *page);
const EmberCodePage *ember_code_view_get_page (EmberCodeView *self);

/* The chosen row. */
guint ember_code_view_get_row (EmberCodeView *self);
/* Chooses @row and brings it into sight, with no signal. Ignores EMBER_NONE. */
void ember_code_view_go_to (EmberCodeView *self, guint row);

/* Takes @marks, a flag for each row: those that go with what is chosen elsewhere. May be NULL. */
void ember_code_view_set_marks (EmberCodeView *self, guint8 *marks);

/* The heat and the marks of @row across @area. Behind text they are fainter. */
void ember_code_view_paint_row (EmberCodeView *self, GtkSnapshot *snapshot, guint row,
                                graphene_rect_t area, gboolean in_gutter);
