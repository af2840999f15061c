/* Names of events, on PMU folders laid out as Documentation/ABI/testing/sysfs-bus-event_source-*
 * has them. */
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <glib/gstdio.h>

#include "events/tracefs.h"
#include "perf/catalog/pmus.h"
#include "perf/catalog/syntax.h"

static const char *const plain_files[] = {
  "cpu/type=4",
  "cpu/format/event=config:0-7,32-35",
  "cpu/format/umask=config:8-15",
  "cpu/format/edge=config:18",
  "cpu/format/ldlat=config1:0-15",
  "cpu/format/future=config4:0-3",
  "cpu/events/mem-loads=event=0xcd,umask=0x1,ldlat=3",
  "cpu/events/open=event=0x1,umask=?",
  "power/type=20",
  "power/cpumask=0,28",
  "power/format/event=config:0-7",
  "power/events/energy-pkg=event=0x02",
  "power/events/energy-pkg.scale=2.3283064365386962890625e-10",
  "power/events/energy-pkg.unit=Joules",
  "uncore_imc_0/type=21",
  "uncore_imc_0/cpumask=0",
  "uncore_imc_1/type=22",
  "uncore_imc_1/cpumask=0",
  "intel_pt/type=23",
  "intel_pt/events/trace=config=1",
  "broken/type=many",
  NULL,
};

static const char *const hybrid_files[] = {
  "cpu_core/type=4",
  "cpu_core/cpus=0-3",
  "cpu_core/format/event=config:0-7",
  "cpu_core/events/slots=config=0x400",
  "cpu_atom/type=10",
  "cpu_atom/cpus=4-5,7",
  "cpu_atom/format/event=config:0-7",
  NULL,
};

typedef struct {
  char *folder;
} Fixture;

static void
set_up (Fixture *fixture, gconstpointer files)
{
  fixture->folder = g_dir_make_tmp ("emberline-pmus-XXXXXX", NULL);
  for (const char *const *file = files; *file != NULL; file++) {
    g_auto (GStrv) parts = g_strsplit (*file, "=", 2);
    g_autofree char *path = g_build_filename (fixture->folder, parts[0], NULL);
    g_autofree char *parent = g_path_get_dirname (path);
    g_autofree char *line = g_strconcat (parts[1], "\n", NULL);

    g_mkdir_with_parents (parent, 0700);
    g_assert_true (g_file_set_contents_full (path, line, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
  }
}

static int
remove_entry (const char *path, const struct stat *status, int kind, struct FTW *walk)
{
  return remove (path);
}

static void
tear_down (Fixture *fixture, gconstpointer files)
{
  g_assert_cmpint (nftw (fixture->folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS), ==, 0);
  g_free (fixture->folder);
}

/* "NAME TYPE:CONFIG" and whatever else is set, with "; " between events; or the error. */
static char *
spell (const Fixture *fixture, const char *text)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) events = ember_events_parse_in (fixture->folder, text, &error);
  GString *out = g_string_new (error != NULL ? error->message : "");

  for (guint i = 0; events != NULL && i < events->len; i++) {
    const EmberEvent *event = events->pdata[i];
    const struct {
      const char *label;
      guint64 value;
    } extras[] = { { "config1", event->spec.config1 },
                   { "flags", event->spec.flags },
                   { "precise", event->spec.precise },
                   { "period", event->spec.period },
                   { "freq", event->spec.frequency_hz } };

    g_string_append_printf (out, "%s%s %u:%" G_GINT64_MODIFIER "x", i > 0 ? "; " : "", event->name,
                            event->spec.type, event->spec.config);
    for (gsize e = 0; e < G_N_ELEMENTS (extras); e++)
      if (extras[e].value != 0)
        g_string_append_printf (out, " %s=%" G_GUINT64_FORMAT, extras[e].label, extras[e].value);
    for (guint c = 0; event->cpus != NULL && c < event->cpus->len; c++)
      g_string_append_printf (out, "%s%d", c > 0 ? "," : " on ",
                              g_array_index (event->cpus, int, c));
  }
  return g_string_free (out, FALSE);
}

static void
check (const Fixture *fixture, const char *text, const char *expected)
{
  g_autofree char *spelt = spell (fixture, text);

  g_assert_cmpstr (spelt, ==, expected);
}

static void
check_refused (const Fixture *fixture, const char *text, const char *words)
{
  g_autoptr (GError) error = NULL;

  g_assert_null (ember_events_parse_in (fixture->folder, text, &error));
  if (strstr (error->message, words) == NULL)
    g_assert_cmpstr (error->message, ==, words);
}

static void
test_spellings (Fixture *f, gconstpointer files)
{
  check (f, "cycles, cpu-cycles,cs", "cycles 0:0; cpu-cycles 0:0; cs 1:3");
  check (f, "LLC-load-misses,L1-dcache-stores,dTLB-prefetch-misses,l1i-misses,branch-misses",
         "LLC-load-misses 3:10002; L1-dcache-stores 3:100; dTLB-prefetch-misses 3:10203; "
         "l1i-misses 3:10001; branch-misses 0:5");
  check (f, "r1a8:k,r0x1a8", "r1a8:k 4:1a8 flags=5; r0x1a8 4:1a8");
  check (f, "cycles:upp,cycles:u:k,cycles:H",
         "cycles:upp 0:0 flags=6 precise=2; cycles:uk 0:0 flags=4; cycles:H 0:0 flags=16");
  check (f, "page-faults/period=0x10/u,cycles/freq=99,name=mine/",
         "page-faults:u 1:2 flags=6 period=16; mine 0:0 freq=99");
  check (f, "ipc:u,instructions:u,faults,page-faults",
         "cycles:u 0:0 flags=6; instructions:u 0:1 flags=6; page-faults 1:2");
  check (f, "cache,branching",
         "cache-references 0:2; cache-misses 0:3; branches 0:4; branch-misses 0:5");
  check (f, "sched:sched_switch:k", "sched:sched_switch:k 2:0 flags=5");
}

static void
test_sysfs (Fixture *f, gconstpointer files)
{
  check (f, "cpu/event=0x1d0,umask=2,edge/u", "cpu/event=0x1d0,umask=2,edge/u 4:1000402d0 flags=6");
  check (f, "cpu/ldlat=30,mem-loads,period=5/,MEM-LOADS",
         "cpu/ldlat=30,mem-loads/ 4:1cd config1=30 period=5; MEM-LOADS 4:1cd config1=3");
  check (f, "cpu/open,umask=7/,cpu/r3c/,cpu/cycles/",
         "cpu/open,umask=7/ 4:701; cpu/r3c/ 4:3c; cpu/cycles/ 0:0");
  check (f, "imc/config=4/", "uncore_imc_0/config=4/ 21:4 on 0; uncore_imc_1/config=4/ 22:4 on 0");
  check (f, "energy-pkg", "energy-pkg 20:2 on 0,28");

  g_autoptr (GPtrArray) events = ember_events_parse_in (f->folder, "power/energy-pkg/", NULL);
  const EmberEvent *energy = events->pdata[0];
  g_assert_true (energy->is_cpu_wide);
  g_assert_cmpstr (energy->unit, ==, "Joules");
  g_assert_cmpfloat (energy->scale, ==, 1.0 / 4294967296.0);

  g_autofree char *explanation = ember_event_explain (energy, EINVAL);
  g_assert_true (g_str_has_prefix (explanation, "“power/energy-pkg/” is not supported."));
  g_assert_nonnull (strstr (explanation, "emberline stat -a"));

  g_autoptr (GPtrArray) pmus = ember_pmus_read (f->folder);
  g_autoptr (GPtrArray) entries = ember_event_entries_new ();
  ember_pmus_list (pmus, entries);
  g_assert_cmpuint (entries->len, ==, 3);
  g_assert_cmpstr (((EmberEventEntry *) entries->pdata[2])->name, ==, "power/energy-pkg/");
}

static void
test_hybrid (Fixture *f, gconstpointer files)
{
  check (f, "instructions:u,cs",
         "cpu_atom/instructions/u 0:a00000001 flags=6 on 4,5,7; "
         "cpu_core/instructions/u 0:400000001 flags=6 on 0,1,2,3; cs 1:3");
  check (f, "r1a", "cpu_atom/r1a/ 10:1a on 4,5,7; cpu_core/r1a/ 4:1a on 0,1,2,3");
  check (f, "cpu_atom/LLC-loads/,slots",
         "cpu_atom/LLC-loads/ 3:a00000002 on 4,5,7; cpu_core/slots/ 4:400 on 0,1,2,3");
  check (f, "cpu/event=1/", "cpu_atom/event=1/ 10:1 on 4,5,7; cpu_core/event=1/ 4:1 on 0,1,2,3");
  check (f, "cycles/name=c/",
         "cpu_atom/c/ 0:a00000000 on 4,5,7; cpu_core/c/ 0:400000000 on 0,1,2,3");

  g_autoptr (GPtrArray) events = ember_events_parse_in (f->folder, "{ipc},branches", NULL);
  EmberEvent **at = (EmberEvent **) events->pdata;
  g_assert_cmpuint (at[0]->group, ==, at[2]->group);
  g_assert_cmpuint (at[1]->group, ==, at[3]->group);
  g_assert_cmpuint (at[0]->group, !=, at[1]->group);
  g_assert_cmpuint (at[4]->group, ==, 0);
}

static void
test_mistakes (Fixture *f, gconstpointer files)
{
  static const char *const cases[][2] = {
    { " , ", "is empty" },
    { "\xff", "UTF-8" },
    { "cyclse:u", "Did you mean “cycles”?" },
    { "cache_misses", "Did you mean “cache-misses”?" },
    { "iTLB-stores", "There is no event" },
    { "zzzzzzzz", "“emberline events”" },
    { ":u", "names no event" },
    { "cycles:x", "modifiers “x”" },
    { "cycles:pppp", "modifiers “pppp”" },
    { "cycles/period=0/", "above 0" },
    { "cycles/freq=100001/", "from 1 to 100000" },
    { "cycles/period=1,freq=1/", "not both" },
    { "cycles/umask=1/", "cannot have the term" },
    { "cycles/period=1/,cycles", "given twice" },
    { "cpu/event=1", "two slashes" },
    { "{cycles,{cs}}", "braces" },
    { "{cycles", "braces" },
    { "cpu/event=0x1000/", "at most 4095" },
    { "cpu/event=x/", "needs a number" },
    { "cpu/open/", "“umask” of the PMU cpu needs a number" },
    { "cpu/umsak=1/", "Did you mean “umask”?" },
    { "cpu/future=1/", "cannot set" },
    { "gpu/event=1/", "It has: cpu, power, uncore_imc_0, uncore_imc_1." },
    { "intel_pt/trace/", "does not use intel_pt" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    check_refused (f, cases[i][0], cases[i][1]);
}

static void
test_split (void)
{
  g_auto (GStrv) pieces = ember_event_list_split (" ipc,{a,b}:u,,cpu/x=1,y=2/ ");

  g_assert_cmpstrv (pieces, ((const char *[]){ "ipc", "{a,b}:u", "cpu/x=1,y=2/", NULL }));
}

static void
test_tracefs (Fixture *f, gconstpointer files)
{
  int folder = g_open (f->folder, O_PATH | O_CLOEXEC, 0);
  uint64_t id;
  uint32_t offset;

  g_assert_cmpint (ember_tracefs_read_id (folder, "sched:sched_waking", &id), ==, 0);
  g_assert_cmpuint (id, ==, 321);
  g_assert_cmpint (ember_tracefs_find_field (folder, "sched:sched_waking", "pid", &offset), ==, 0);
  g_assert_cmpuint (offset, ==, 24);
  g_assert_cmpint (ember_tracefs_find_field (folder, "sched:sched_waking", "comm", &offset), ==, 0);
  g_assert_cmpuint (offset, ==, 8);
  g_assert_cmpint (ember_tracefs_find_field (folder, "sched:sched_waking", "id", &offset), ==,
                   ENOENT);
  g_assert_cmpint (ember_tracefs_read_id (folder, "sched:other", &id), ==, ENOENT);
  g_assert_cmpint (ember_tracefs_read_id (folder, "sched/sched_waking:.", &id), ==, EINVAL);
  g_assert_cmpint (ember_tracefs_read_id (-EACCES, "sched:sched_waking", &id), ==, EACCES);
  close (folder);
}

int
main (int argc, char **argv)
{
  static const char *const tracefs_files[] = {
    "events/sched/sched_waking/id=321",
    ("events/sched/sched_waking/format=name: sched_waking\nID: 321\nformat:\n"
     "\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n"
     "\tfield:char comm[16];\toffset:8;\tsize:16;\tsigned:0;\n"
     "\tfield:pid_t pid;\toffset:24;\tsize:4;\tsigned:1;"),
    NULL,
  };

  g_test_init (&argc, &argv, NULL);
  g_test_add ("/catalog/spellings", Fixture, plain_files, set_up, test_spellings, tear_down);
  g_test_add ("/catalog/sysfs", Fixture, plain_files, set_up, test_sysfs, tear_down);
  g_test_add ("/catalog/hybrid", Fixture, hybrid_files, set_up, test_hybrid, tear_down);
  g_test_add ("/catalog/mistakes", Fixture, plain_files, set_up, test_mistakes, tear_down);
  g_test_add ("/catalog/tracefs", Fixture, tracefs_files, set_up, test_tracefs, tear_down);
  g_test_add_func ("/catalog/split", test_split);
  return g_test_run ();
}
