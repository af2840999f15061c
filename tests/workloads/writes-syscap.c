/* Writes a capture of counters, marks, logs and generated code with the real libsysprof-capture. */
#include <stdlib.h>

/* The linter has no flags from pkg-config. */
#if __has_include(<sysprof-capture.h>)
#include <sysprof-capture.h>
#else
#include <sysprof-4/sysprof-capture.h>
#endif

int
main (int argc, char **argv)
{
  SysprofCaptureWriter *writer = sysprof_capture_writer_new (argv[1], 0);
  int64_t now = SYSPROF_CAPTURE_CURRENT_TIME;
  unsigned id = sysprof_capture_writer_request_counter (writer, 2);
  SysprofCaptureCounter counters[] = {
    { "App", "Queue", "", id, SYSPROF_CAPTURE_COUNTER_INT64, { 0 } },
    { "App", "Load", "", id + 1, SYSPROF_CAPTURE_COUNTER_DOUBLE, { 0 } },
  };
  SysprofCaptureAddress stack[] = { sysprof_capture_writer_add_jitmap (writer, "draw"),
                                    sysprof_capture_writer_add_jitmap (writer, "loop") };

  sysprof_capture_writer_add_process (writer, now, -1, 42, "/usr/bin/app --fast");
  sysprof_capture_writer_define_counters (writer, now, -1, 42, counters, 2);
  sysprof_capture_writer_set_counters (writer, now + 10, -1, 42, (unsigned[]){ id, id + 1 },
                                       (SysprofCaptureCounterValue[]){ { -7 }, { .vdbl = 0.5 } },
                                       2);
  sysprof_capture_writer_add_mark (writer, now + 20, -1, 42, 500, "gtk", "frame", "first");
  sysprof_capture_writer_add_log (writer, now + 30, -1, 42, 1 << 4, "App", "careful");
  sysprof_capture_writer_add_sample (writer, now + 40, 0, 42, 43, stack, 2);
  /* The second block's end is written before its beginning. */
  sysprof_capture_writer_add_allocation_copy (writer, now + 50, 0, 42, 43, 0x1000, 100, stack, 2);
  sysprof_capture_writer_add_allocation_copy (writer, now + 70, 0, 42, 44, 0x2000, 0, stack, 0);
  sysprof_capture_writer_add_allocation_copy (writer, now + 60, 0, 42, 43, 0x2000, 20, stack + 1,
                                              1);

  int status = sysprof_capture_writer_flush (writer) ? EXIT_SUCCESS : EXIT_FAILURE;
  sysprof_capture_writer_unref (writer);
  return status;
}
