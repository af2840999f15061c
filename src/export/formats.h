/* The writers behind the table of formats, one file each. Private to this module. */
#pragma once

#include "export/export.h"

EmberExportWriter ember_export_write_folded;
