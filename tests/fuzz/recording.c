#include "fuzz/recording.h"

EmberIngest *
fuzz_begin_recording (EmberProfile **profile, EmberIngestOptions options)
{
  static const EmberIngestHost host;

  *profile = ember_profile_new ();
  (*profile)->has_times = TRUE;
  ember_profile_add_cpu (*profile, 0);
  ember_profile_add_cpu (*profile, 1);
  options.start_ns = FUZZ_START_NS;
  options.frequency_hz = 1000;
  options.max_chain = 4;

  EmberIngest *ingest = ember_ingest_new (*profile, &options, &host, NULL);
  ember_ingest_describe_process (ingest, FUZZ_PID, "app");
  ember_ingest_describe_thread (ingest, FUZZ_PID, FUZZ_PID, "app");
  ember_ingest_describe_map (ingest, FUZZ_PID,
                             &(EmberPerfMap){ .start = 0x1000, .end = 0x2000, .path = "/opt/app" },
                             FUZZ_START_NS);
  return ingest;
}
