/* Sheets on a terminal. */
#pragma once

#include "export/sheets/views.h"

void ember_sheet_print_text (const EmberSheet *sheet, FILE *out);

/* Of a tree of waits. It has its own way to print itself. */
EmberView ember_view_wakers;
