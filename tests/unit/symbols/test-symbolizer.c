#include <dlfcn.h>
#include <link.h>
#include <sys/auxv.h>

#include "unit/symbols/fixture.h"

static const char kallsyms[] = "0000000000000000 A fixed_percpu_data\n"
                               "ffffffff81000000 T _stext\n"
                               "ffffffff81000000 t __do_startup\n"
                               "ffffffff81000000 T startup\n"
                               "ffffffffc0001000 t ext4_read.isra.0\t[ext4]\n"
                               "ffffffff81000100 t schedule.cold\n"
                               "ffffffff81000200 T _etext\n"
                               "ffffffff81000300 D jiffies\n";

static void
test_kernel (Fixture *fixture, gconstpointer unused)
{
  EmberModuleId kernel = add_module (fixture, EMBER_MODULE_KERNEL, "[kernel]", NULL);

  append_text (fixture, kallsyms);
  ember_symbolizer_provide_kallsyms (fixture->symbolizer, fixture->fd);
  assert_name (fixture, kernel, 0xffffffff810000ff, "startup");
  assert_name (fixture, kernel, 0xffffffff81000100, "schedule");
  assert_name (fixture, kernel, 0xffffffff81000208, "[kernel]+0xffffffff81000208");
  assert_name (fixture, kernel, 0xffffffff81000308, "[kernel]+0xffffffff81000308");
  assert_name (fixture, kernel, 0xffffffffc0001010, "ext4_read");
  assert_name (fixture, kernel, 0xffffffffc0901010, "[kernel]+0xffffffffc0901010");
  g_assert_cmpstr (name_frame (fixture, kernel, 0xffffffffc0001010)->module_name, ==, "[ext4]");
  g_assert_cmpstr (name_frame (fixture, kernel, 0xffffffff81000100)->module_name, ==, "[kernel]");
  g_assert_cmpint (fixture->names->naming[kernel], ==, EMBER_NAMING_SYMBOLS);
}

static void
test_hidden_kernel (Fixture *fixture, gconstpointer unused)
{
  EmberModuleId kernel = add_module (fixture, EMBER_MODULE_KERNEL, "[kernel]", NULL);

  append_text (fixture, "0000000000000000 T startup\n0000000000000000 T schedule\n");
  ember_symbolizer_provide_kallsyms (fixture->symbolizer, fixture->fd);
  g_assert_cmpuint (name_frame (fixture, kernel, 0x10)->flags, ==, EMBER_FUNCTION_UNNAMED);
  g_assert_cmpint (fixture->names->naming[kernel], ==, EMBER_NAMING_NO_FILE);
}

static void
test_kernel_of_another_boot (Fixture *fixture, gconstpointer unused)
{
  EmberModuleId kernel = add_module (fixture, EMBER_MODULE_KERNEL, "[kernel]", NULL);

  ember_profile_set_property (fixture->profile, EMBER_PROPERTY_BOOT_ID, "another");
  name_frame (fixture, kernel, 0xffffffff81001000);
  g_assert_cmpint (fixture->names->naming[kernel], ==, EMBER_NAMING_NO_FILE);
}

static void
test_kernel_of_this_boot (Fixture *fixture, gconstpointer unused)
{
  EmberModuleId kernel = add_module (fixture, EMBER_MODULE_KERNEL, "[kernel]", NULL);
  g_autofree char *boot_id = NULL;
  g_autofree char *list = NULL;

  g_assert_true (g_file_get_contents ("/proc/sys/kernel/random/boot_id", &boot_id, NULL, NULL));
  g_file_get_contents ("/proc/kallsyms", &list, NULL, NULL);

  const char *entry = list != NULL ? strstr (list, " T schedule\n") : NULL;
  guint64 address = entry != NULL ? g_ascii_strtoull (entry - 16, NULL, 16) : 0;
  if (address == 0) {
    g_test_skip ("the kernel's addresses are hidden from this user");
    return;
  }
  ember_profile_set_property (fixture->profile, EMBER_PROPERTY_BOOT_ID, g_strchomp (boot_id));
  assert_name (fixture, kernel, address + 1, "schedule");
}

static void
test_pseudo_modules (Fixture *fixture, gconstpointer unused)
{
  EmberModuleId cut = add_module (fixture, EMBER_MODULE_TRUNCATED, "[truncated]", NULL);
  EmberModuleId unknown = add_module (fixture, EMBER_MODULE_UNKNOWN, "[unknown]", NULL);

  assert_name (fixture, cut, EMBER_CUT_DEPTH, "[truncated]");
  assert_name (fixture, cut, EMBER_CUT_STACK_COPY, "[truncated]");
  assert_name (fixture, unknown, 0, "[unknown]");
  g_assert_cmpuint (fixture->names->n_functions, ==, 2);
}

static void
test_vdso (Fixture *fixture, gconstpointer unused)
{
  g_autoptr (EmberBinary) image = ember_binary_new_vdso (NULL);
  gpointer vdso = dlopen ("linux-vdso.so.1", RTLD_LAZY | RTLD_NOLOAD);
  gpointer function = vdso != NULL ? dlsym (vdso, "__vdso_clock_gettime") : NULL;

  if (function == NULL || ember_binary_get_build_id (image) == NULL) {
    g_test_skip ("this kernel's vDSO has no __vdso_clock_gettime or no build-id");
    return;
  }

  guint64 offset = (guintptr) function - getauxval (AT_SYSINFO_EHDR);
  EmberModuleId own =
      add_module (fixture, EMBER_MODULE_VDSO, "[vdso]", ember_binary_get_build_id (image));
  EmberModuleId other = add_module (fixture, EMBER_MODULE_VDSO, "[vdso]", "0123456789abcdef");
  assert_name (fixture, own, offset, "clock_gettime");
  g_assert_cmpuint (name_frame (fixture, other, offset)->flags, ==, EMBER_FUNCTION_UNNAMED);
  g_assert_cmpint (fixture->names->naming[other], ==, EMBER_NAMING_WRONG_FILE);
}

static int
get_load_bias (struct dl_phdr_info *info, size_t size, void *bias)
{
  *(guint64 *) bias = info->dlpi_addr;
  return 1;
}

/* Makes the fixture's file a copy of this program, provided as a module whose path is gone. */
static EmberModuleId
provide_self (Fixture *fixture, guint64 *kernel_offset, guint64 *vdso_offset)
{
  g_autofree char *image = NULL;
  gsize size;
  guint64 bias;

  g_assert_true (g_file_get_contents ("/proc/self/exe", &image, &size, NULL));
  append_bytes (fixture, image, size);

  g_autoptr (EmberBinary) binary = ember_binary_new_from_fd (dup (fixture->fd), "/gone/app", NULL);
  EmberModuleId module =
      add_module (fixture, EMBER_MODULE_FILE, "/gone/app", ember_binary_get_build_id (binary));
  dl_iterate_phdr (get_load_bias, &bias);
  ember_binary_address_to_offset (binary, (guintptr) test_kernel - bias, kernel_offset);
  ember_binary_address_to_offset (binary, (guintptr) test_vdso - bias, vdso_offset);
  ember_symbolizer_provide_binary (fixture->symbolizer, module, binary);
  return module;
}

static void
test_overwritten_file (Fixture *fixture, gconstpointer unused)
{
  guint64 first, second;
  EmberModuleId app = provide_self (fixture, &first, &second);

  assert_name (fixture, app, first, "test_kernel");
  append_text (fixture, "more");
  g_assert_cmpuint (name_frame (fixture, app, second)->flags, ==, EMBER_FUNCTION_UNNAMED);
  g_assert_cmpint (fixture->names->naming[app], ==, EMBER_NAMING_WRONG_FILE);
  assert_name (fixture, app, first, "test_kernel");
}

static void
test_names_only_get_better (Fixture *fixture, gconstpointer unused)
{
  guint64 first, second;
  EmberModuleId app = provide_self (fixture, &first, &second);
  EmberFrameId frame = ember_profile_add_frame (fixture->profile, app, first);
  g_autoptr (EmberSymbolizer) without_file = ember_symbolizer_new (NULL);
  EmberSymbolizer *order[] = { without_file, fixture->symbolizer, without_file };

  ember_profile_freeze (fixture->profile);
  for (gsize i = 0; i < G_N_ELEMENTS (order); i++) {
    g_autoptr (EmberProfile) before = fixture->profile;
    g_autoptr (EmberNames) names = ember_symbolizer_name (order[i], before, NULL, NULL, NULL, NULL);

    fixture->profile = ember_profile_with_names (before, names);
    g_assert_cmpint (strcmp (function_of (names, frame)->name, "test_kernel") == 0, ==, i > 0);
    g_assert_cmpint (names->naming[app] >= EMBER_NAMING_SYMBOLS, ==, i > 0);
  }
}

static void
note_progress (const char *module_name, guint done, guint total, gpointer log)
{
  g_string_append_printf (log, "%s %u/%u, ", module_name, done, total);
}

static void
test_hottest_first (Fixture *fixture, gconstpointer unused)
{
  const char *paths[] = { "/gone/cool", "/gone/hot", "/gone/warm" };
  const guint64 weights[] = { 1, 9, 5 };
  g_autoptr (GString) log = g_string_new (NULL);

  add_module (fixture, EMBER_MODULE_FILE, "/gone/unused", NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (paths); i++) {
    EmberModuleId module = add_module (fixture, EMBER_MODULE_FILE, paths[i], NULL);
    EmberFrameId frame = ember_profile_add_frame (fixture->profile, module, 0);

    add_sample (fixture, ember_profile_add_stack (fixture->profile, EMBER_NONE, frame), 0,
                weights[i]);
  }

  /* With no build-ids, there is nothing to ask a server for. */
  g_autoptr (EmberSymbolizer) downloading =
      ember_symbolizer_new (&(EmberSymbolOptions){ .download = TRUE });
  fixture->names =
      ember_symbolizer_name (downloading, fixture->profile, note_progress, log, NULL, NULL);
  g_assert_cmpstr (log->str, ==, "hot 0/3, warm 1/3, cool 2/3, ");
}

static void
cancel (const char *module_name, guint done, guint total, gpointer cancellable)
{
  g_cancellable_cancel (cancellable);
}

static void
test_cancelling_spoils_nothing (Fixture *fixture, gconstpointer unused)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GError) error = NULL;
  guint64 first, second;
  EmberModuleId app = provide_self (fixture, &first, &second);

  ember_profile_add_frame (fixture->profile, app, first);
  g_assert_null (ember_symbolizer_name (fixture->symbolizer, fixture->profile, cancel, cancellable,
                                        cancellable, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  assert_name (fixture, app, first, "test_kernel");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  add_test ("/symbolizer/kernel", test_kernel);
  add_test ("/symbolizer/hidden-kernel", test_hidden_kernel);
  add_test ("/symbolizer/kernel-of-another-boot", test_kernel_of_another_boot);
  add_test ("/symbolizer/kernel-of-this-boot", test_kernel_of_this_boot);
  add_test ("/symbolizer/pseudo-modules", test_pseudo_modules);
  add_test ("/symbolizer/vdso", test_vdso);
  add_test ("/symbolizer/overwritten-file", test_overwritten_file);
  add_test ("/symbolizer/names-only-get-better", test_names_only_get_better);
  add_test ("/symbolizer/hottest-first", test_hottest_first);
  add_test ("/symbolizer/cancelling-spoils-nothing", test_cancelling_spoils_nothing);
  return g_test_run ();
}
