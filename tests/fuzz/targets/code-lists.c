/* The lists that say where code lies: JIT maps, jitdumps, kallsyms and /proc/PID/maps. An input is
 * a byte that picks the kind, where the file ends at its first reading, an address, and the file.
 */
#include <unistd.h>

#include "fuzz/own-files.h"
#include "fuzz/recording.h"
#include "record/machine.h"
#include "symbols/jit.h"
#include "symbols/kallsyms.h"

#define N_LOOK_UPS 8
#define STRIDE 0x80

static void
check_function (const EmberSink *sink, EmberFunctionId function)
{
  g_assert_true (function == EMBER_NONE ||
                 g_utf8_validate (sink->names->functions[function].name, -1, NULL));
}

/* A runtime appends to its file while it is being read. */
static void
read_jit_file (FuzzInput file, gsize first_size, guint64 address, const EmberSink *sink)
{
  EmberJit *jit = ember_jit_new ();
  int fd = fuzz_new_file ((FuzzInput){ file.data, MIN (first_size, file.size) });

  ember_jit_add_file (jit, fd);
  ember_jit_update (jit);
  g_assert_cmpint (pwrite (fd, file.data, file.size, 0), ==, file.size);
  ember_jit_update (jit);
  for (guint64 i = 0; i < N_LOOK_UPS; i++) {
    check_function (sink, ember_jit_find (jit, address + i * STRIDE, NULL, sink));
    check_function (sink,
                    ember_jit_find (jit, address + i * STRIDE, &(EmberTimeSpan){ 20, 30 }, sink));
  }
  ember_jit_free (jit);
}

static void
read_kallsyms (FuzzInput file, guint64 address, const EmberSink *sink)
{
  int fd = fuzz_new_file (file);
  EmberKallsyms *kallsyms = ember_kallsyms_read (fd);

  for (guint64 i = 0; kallsyms != NULL && i < N_LOOK_UPS; i++)
    check_function (sink, ember_kallsyms_find (kallsyms, address + i * STRIDE, sink));
  g_clear_pointer (&kallsyms, ember_kallsyms_free);
  close (fd);
}

static void
read_maps (FuzzInput file, guint64 address)
{
  g_autoptr (EmberProfile) profile = NULL;
  g_autoptr (EmberIngest) ingest = fuzz_begin_recording (&profile, (EmberIngestOptions){ 0 });
  guint64 calls[N_LOOK_UPS];

  if (!g_file_test ("/proc/7/comm", G_FILE_TEST_EXISTS)) {
    fuzz_put_file ("/proc/7/comm", "app\n", -1);
    fuzz_put_file ("/proc/7/task/7/comm", "app\n", -1);
  }
  fuzz_put_file ("/proc/7/maps", file.data, (gssize) file.size);
  ember_machine_host.describe_process (&(EmberMachine){ 0 }, ingest, FUZZ_PID);
  /* What contradicts an earlier mapping counts only once the records have come that far. */
  ember_ingest_add (ingest, &(EmberPerfRecord){ .time_ns = G_MAXINT64 });

  for (guint64 i = 0; i < N_LOOK_UPS; i++)
    calls[i] = address + i * STRIDE;
  ember_ingest_add_calls (ingest, ember_ingest_find_process (ingest, FUZZ_PID), calls, N_LOOK_UPS,
                          EMBER_N_CUTS);
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  FuzzInput input = { data, size };
  guint64 kind = fuzz_take (&input, 1);
  gsize first_size = fuzz_take (&input, 1);
  guint64 address = fuzz_take (&input, 8);
  g_autoptr (EmberNames) names = ember_names_new (1);
  EmberSink sink = { names, 0, "module" };

  if (kind == 'm')
    read_maps (input, address);
  else if (kind == 'k')
    read_kallsyms (input, address, &sink);
  else
    read_jit_file (input, first_size, address, &sink);
  return 0;
}
