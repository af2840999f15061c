#include "unit/symbols/fixture.h"

#define CLOCK_START 1000000

static EmberModuleId
add_jit (Fixture *fixture)
{
  EmberModuleId module = add_module (fixture, EMBER_MODULE_JIT, "[jit]", NULL);

  ember_symbolizer_provide_jit_file (fixture->symbolizer, module, fixture->fd);
  return module;
}

static void
test_growing_map (Fixture *fixture, gconstpointer unused)
{
  EmberModuleId jit = add_jit (fixture);

  append_text (fixture, "1000 10 first one\nnot a line\n0x2000 0x10 seco");
  assert_name (fixture, jit, 0x100f, "first one");
  assert_name (fixture, jit, 0x1010, "[jit]+0x1010");
  assert_name (fixture, jit, 0x2000, "[jit]+0x2000");
  append_text (fixture, "nd\n");
  assert_name (fixture, jit, 0x2000, "second");
  g_assert_cmpint (fixture->names->naming[jit], ==, EMBER_NAMING_SYMBOLS);
}

static void
test_overlong_line (Fixture *fixture, gconstpointer unused)
{
  g_autofree char *filler = g_strnfill (200000, 'a');

  append_text (fixture, filler);
  append_text (fixture, " 10 tail\n1000 10 after\n");
  assert_name (fixture, add_jit (fixture), 0x1000, "after");
}

static void
test_reuse_in_map (Fixture *fixture, gconstpointer unused)
{
  EmberModuleId jit = add_jit (fixture);

  append_text (fixture, "1000 100 old\n1010 10 new\n1000 100 old\n");
  assert_name (fixture, jit, 0x1015, "[jit]+0x1015");
  assert_name (fixture, jit, 0x1025, "old");
}

static void
test_v8_names (Fixture *fixture, gconstpointer unused)
{
  EmberModuleId jit = add_jit (fixture);

  append_text (fixture, "1000 10 JS:~get size /my app/a.js:3:14\n"
                        "2000 10 LazyCompile:*get size /my app/a.js:3\n"
                        "3000 10 JS:^run node:fs:10:1\n"
                        "4000 10 JS:^run node:fs:20:1\n"
                        "5000 10 JS:* file:///b.mjs:7:1\n");
  assert_name (fixture, jit, 0x1000, "get size");

  const EmberFunction *optimised = name_frame (fixture, jit, 0x2000);
  g_assert_true (optimised == function_of (fixture->names, 0));
  g_assert_cmpstr (fixture->names->files[optimised->file], ==, "/my app/a.js");
  g_assert_cmpuint (optimised->line, ==, 3);
  assert_name (fixture, jit, 0x3000, "run node:fs:10");
  assert_name (fixture, jit, 0x4000, "run node:fs:20");
  assert_name (fixture, jit, 0x5000, "(anonymous) b.mjs:7");
}

static void
start_dump (Fixture *fixture, guint32 flags)
{
  const guint32 header[10] = { 0x4A695444, 1, sizeof header, [8] = flags };

  append_bytes (fixture, header, sizeof header);
  ember_profile_set_property (fixture->profile, EMBER_PROPERTY_CLOCK_START,
                              G_STRINGIFY (CLOCK_START));
}

static void
dump_load (Fixture *fixture, guint64 time_ns, guint64 address, guint64 index, const char *name)
{
  static const guint8 code[0x2000];
  guint64 size = 7 * sizeof (guint64) + strlen (name) + 1 + sizeof code;
  const guint64 fields[7] = {
    size << 32, CLOCK_START + time_ns, 0, address, address, sizeof code, index,
  };

  append_bytes (fixture, fields, sizeof fields);
  append_bytes (fixture, name, strlen (name) + 1);
  append_bytes (fixture, code, sizeof code);
}

static void
dump_move (Fixture *fixture, guint64 time_ns, guint64 from, guint64 to, guint64 index)
{
  const guint64 fields[8] = {
    sizeof fields << 32 | 1, CLOCK_START + time_ns, 0, to, from, to, 0x2000, index,
  };

  append_bytes (fixture, fields, sizeof fields);
}

/* As a caller, so that its times come from the stacks above it. */
static void
sample_at (Fixture *fixture, EmberModuleId jit, guint64 address, gint64 time_ns)
{
  EmberProfile *profile = fixture->profile;
  EmberStackId caller = ember_profile_add_stack (profile, EMBER_NONE,
                                                 ember_profile_add_frame (profile, jit, address));

  add_sample (fixture,
              ember_profile_add_stack (profile, caller, ember_profile_add_frame (profile, jit, 1)),
              time_ns, 1);
}

static void
test_reuse_in_dump (Fixture *fixture, gconstpointer unused)
{
  EmberModuleId jit = add_jit (fixture);

  start_dump (fixture, 0);
  dump_load (fixture, 10, 0x10000, 1, "early");
  dump_load (fixture, 50, 0x10000, 2, "late");
  dump_move (fixture, 70, 0x10000, 0x20000, 2);
  sample_at (fixture, jit, 0x10001, 20);
  sample_at (fixture, jit, 0x10002, 60);
  sample_at (fixture, jit, 0x20001, 80);
  assert_name (fixture, jit, 0x10001, "early");
  assert_name (fixture, jit, 0x10002, "late");
  assert_name (fixture, jit, 0x20001, "late");

  sample_at (fixture, jit, 0x10001, 60);
  assert_name (fixture, jit, 0x10001, "[jit]+0x10001");
}

static void
test_dump_on_another_clock (Fixture *fixture, gconstpointer unused)
{
  EmberModuleId jit = add_jit (fixture);

  start_dump (fixture, 1);
  dump_load (fixture, 10, 0x10000, 1, "early");
  dump_load (fixture, 50, 0x10000, 2, "late");
  dump_load (fixture, 50, 0x20000, 3, "alone");
  sample_at (fixture, jit, 0x10001, 20);
  sample_at (fixture, jit, 0x20001, 20);
  assert_name (fixture, jit, 0x10001, "[jit]+0x10001");
  assert_name (fixture, jit, 0x20001, "alone");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  add_test ("/jit/growing-map", test_growing_map);
  add_test ("/jit/overlong-line", test_overlong_line);
  add_test ("/jit/reuse-in-map", test_reuse_in_map);
  add_test ("/jit/v8-names", test_v8_names);
  add_test ("/jit/reuse-in-dump", test_reuse_in_dump);
  add_test ("/jit/dump-on-another-clock", test_dump_on_another_clock);
  return g_test_run ();
}
