/* Decides which of this machine's files are those that were recorded, and hands them over. */
#pragma once

#include "import/perf-data/kernel.h"
#include "ingest/ingest.h"

typedef struct _EmberRecordedMachine EmberRecordedMachine;

/* Its data is an EmberRecordedMachine. */
extern const EmberIngestHost ember_recorded_machine_host;

/* Both must outlive it. */
EmberRecordedMachine *ember_recorded_machine_new (EmberImport *import,
                                                  const EmberPerfHeader *header);
void ember_recorded_machine_free (EmberRecordedMachine *machine);

EmberKernel *ember_recorded_machine_get_kernel (EmberRecordedMachine *machine);

/* When the recording began on the wall clock, or 0 if that is not known. It began at @start_ns on
 * the records' clock, and the profile must have its duration. */
gint64 ember_recorded_machine_get_start_s (const EmberRecordedMachine *machine, guint64 start_ns);

/* After the last record: gives the import the kernel's and the JITs' symbols, and keeps names from
 * other files off the modules. */
void ember_recorded_machine_finish (EmberRecordedMachine *machine, guint64 start_ns);
