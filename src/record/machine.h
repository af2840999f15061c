/* The running machine as the host of an ingest: its /proc and its files. Private to this module. */
#pragma once

#include "ingest/ingest.h"
#include "record/access.h"
#include "record/jit-files.h"

/* The data for ember_machine_host. */
typedef struct {
  EmberAccess *access;
  GAsyncQueue *held; /* of EmberHeld */
  EmberJitFiles *jit_files;
  gboolean ran_out_of_files;
} EmberMachine;

extern const EmberIngestHost ember_machine_host;
