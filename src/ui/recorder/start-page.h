/* What to record, and the recent captures. Its Record button activates "win.record". */
#pragma once

#include <gtk/gtk.h>

#include "ui/recorder/request.h"

#define EMBER_TYPE_START_PAGE (ember_start_page_get_type ())
G_DECLARE_FINAL_TYPE (EmberStartPage, ember_start_page, EMBER, START_PAGE, GtkBox)

/* What the page asks for, which is then remembered. NULL once the page shows what is amiss. */
EmberRequest *ember_start_page_submit (EmberStartPage *self);

/* Shows @message until the next change or submission. */
void ember_start_page_show_error (EmberStartPage *self, const char *message);
