/* The rows of the table in import.c. Private to this module. */
#pragma once

#include "import/import.h"

extern const EmberImportFormat ember_import_perf_data;
extern const EmberImportFormat ember_import_folded;
extern const EmberImportFormat ember_import_perf_script;
extern const EmberImportFormat ember_import_pprof;
extern const EmberImportFormat ember_import_sysprof;
