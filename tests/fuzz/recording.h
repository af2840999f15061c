/* A recording without a machine: what the targets of the recorder's inputs feed. */
#pragma once

#include "fuzz/fuzz.h"
#include "ingest/ingest.h"

#define FUZZ_START_NS 1000
#define FUZZ_PID 7

/* The profile, which has two CPUs and no metric yet, is in @profile. One process is running. */
EmberIngest *fuzz_begin_recording (EmberProfile **profile, EmberIngestOptions options);
