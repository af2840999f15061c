#include "machine.h"

#include <ftw.h>
#include <stdio.h>
#include <string.h>

void
machine_write (Machine *machine, ...)
{
  va_list files;

  va_start (files, machine);
  for (const char *file; (file = va_arg (files, const char *)) != NULL;) {
    g_auto (GStrv) parts = g_strsplit (file, "=", 2);
    g_autofree char *path = g_build_filename (machine->folder, parts[0], NULL);
    g_autofree char *folder = g_path_get_dirname (path);

    g_assert_no_errno (g_mkdir_with_parents (folder, 0700));

    FILE *out = fopen (path, "we");
    g_assert_nonnull (out);
    if (parts[1] != NULL)
      fprintf (out, "%s\n", parts[1]);
    g_assert_no_errno (fclose (out));
  }
  va_end (files);
}

gboolean
machine_open (Machine *machine, const EmberTrackSource *source)
{
  if (machine->state != NULL)
    machine->source->close (machine->state);
  machine->source = source;
  machine->why_not = NULL;
  machine->state = source->open (&machine->roots, &machine->why_not);
  return machine->state != NULL;
}

char *
machine_take (Machine *machine)
{
  g_autoptr (GArray) taken = ember_readings_take (&machine->readings, G_MAXINT64);
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < taken->len; i++) {
    const EmberTrackValue *reading = &g_array_index (taken, EmberTrackValue, i);
    const EmberSubject *subject = &reading->subject;

    g_string_append_printf (text, "%s%s ", i > 0 ? ", " : "",
                            ember_track_kind_get_name (subject->kind));
    if (subject->label != NULL)
      g_string_append_printf (text, "%s ", subject->label);
    if (subject->cpu != EMBER_NO_CPU)
      g_string_append_printf (text, "cpu%u ", subject->cpu);
    if (subject->pid != 0)
      g_string_append_printf (text, "%d ", subject->pid);
    g_string_append_printf (text, "@%g=%.12g", (double) reading->time_ns / MS, reading->value);
  }
  return g_string_free (text, FALSE);
}

static int
remove_one (const char *path, const struct stat *status, int type, struct FTW *place)
{
  return remove (path);
}

static void
run_test (gconstpointer data)
{
  void (*const *test) (Machine * machine) = data;
  g_autofree char *folder = g_dir_make_tmp ("ember-machine-XXXXXX", NULL);
  g_autofree char *sys = g_build_filename (folder, "sys", NULL);
  g_autofree char *proc = g_build_filename (folder, "proc", NULL);
  Machine machine = { .folder = folder, .roots = { sys, proc } };

  ember_readings_init (&machine.readings);
  (*test) (&machine);
  if (machine.state != NULL)
    machine.source->close (machine.state);
  ember_readings_clear (&machine.readings);
  g_assert_no_errno (nftw (folder, remove_one, 16, FTW_DEPTH | FTW_PHYS));
}

void
machine_add_test (const char *name, void (*test) (Machine *machine))
{
  g_test_add_data_func_full (name, g_memdup2 (&test, sizeof test), run_test, g_free);
}
