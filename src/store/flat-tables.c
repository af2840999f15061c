#include "store/flat-tables.h"

/* Rows are written value by value. After a failure nothing more is. */
typedef struct {
  sqlite3_stmt *insert;
  int n_values;
  GError *error;
} Out;

static void
value_done (Out *out)
{
  if (++out->n_values < sqlite3_bind_parameter_count (out->insert))
    return;
  out->n_values = 0;
  if (out->error == NULL)
    ember_database_put (out->insert, &out->error);
}

static void
put_text (Out *out, const char *text)
{
  sqlite3_bind_text (out->insert, out->n_values + 1, text, -1, SQLITE_STATIC);
  value_done (out);
}

static void
put_integer (Out *out, gint64 value)
{
  sqlite3_bind_int64 (out->insert, out->n_values + 1, value);
  value_done (out);
}

/* NULL for the value @absent. */
static void
put_optional (Out *out, gint64 value, gint64 absent)
{
  if (value == absent)
    put_text (out, NULL);
  else
    put_integer (out, value);
}

static void
put_unsigned (Out *out, guint64 value)
{
  if (value <= G_MAXINT64) {
    put_integer (out, (gint64) value);
  } else {
    sqlite3_bind_double (out->insert, out->n_values + 1, (double) value);
    value_done (out);
  }
}

static void
put_place (Out *out, const EmberNames *names, EmberFileId file, guint32 line)
{
  put_text (out, file != EMBER_NONE ? names->files[file] : NULL);
  put_optional (out, line, 0);
}

/* A raw stack becomes a row for each function of its inline chain. Gives the id of the last. */
static gint64 *
number_stacks (const EmberProfile *profile)
{
  gint64 *leaves = g_new (gint64, profile->n_stacks);
  gint64 n_rows = 0;

  for (EmberStackId i = 0; i < profile->n_stacks; i++) {
    guint32 length;
    ember_names_get_chain (profile->names, profile->stacks[i].frame, &length);
    n_rows += length;
    leaves[i] = n_rows - 1;
  }
  return leaves;
}

static void
fill_samples (Out *out, const EmberProfile *profile)
{
  g_autofree gint64 *leaves = number_stacks (profile);

  for (const EmberMetric *metric = profile->metrics; metric < profile->metrics + profile->n_metrics;
       metric++) {
    const EmberSeries *series = &profile->series[metric->series];

    for (gsize i = 0; i < series->len; i++) {
      put_optional (out, profile->has_times ? series->time_ns[i] : -1, -1);
      put_integer (out, series->thread[i]);
      put_optional (out, series->cpu[i], EMBER_NO_CPU);
      put_integer (out, leaves[series->stack[i]]);
      put_text (out, metric->name);
      put_unsigned (out, series->weights[metric->column][i]);
    }
  }
}

static void
fill_stacks (Out *out, const EmberProfile *profile)
{
  g_autofree gint64 *leaves = number_stacks (profile);
  g_autofree gint64 *depths = g_new (gint64, profile->n_stacks); /* of what it calls */
  gint64 id = 0;

  for (EmberStackId i = 0; i < profile->n_stacks; i++) {
    EmberStackId caller = profile->stacks[i].parent;
    gint64 parent = caller != EMBER_NONE ? leaves[caller] : -1;
    guint32 length;
    const EmberLocation *chain =
        ember_names_get_chain (profile->names, profile->stacks[i].frame, &length);

    depths[i] = caller != EMBER_NONE ? depths[caller] : 0;
    for (guint32 link = 0; link < length; link++, parent = id++) {
      put_integer (out, id);
      put_optional (out, parent, -1);
      put_integer (out, chain[link].function);
      put_integer (out, depths[i]++);
      put_integer (out, link > 0);
      put_place (out, profile->names, chain[link].file, chain[link].line);
    }
  }
}

static void
fill_functions (Out *out, const EmberProfile *profile)
{
  for (EmberFunctionId i = 0; i < profile->names->n_functions; i++) {
    const EmberFunction *function = &profile->names->functions[i];

    put_integer (out, i);
    put_text (out, function->name);
    put_text (out, function->module_name);
    put_integer (out, function->module);
    put_place (out, profile->names, function->file, function->line);
  }
}

static void
fill_modules (Out *out, const EmberProfile *profile)
{
  for (EmberModuleId i = 0; i < profile->n_modules; i++) {
    put_integer (out, i);
    put_text (out, profile->modules[i].name);
    put_text (out, profile->modules[i].path);
    put_text (out, profile->modules[i].build_id);
  }
}

static void
fill_threads (Out *out, const EmberProfile *profile)
{
  for (EmberThreadId i = 0; i < profile->n_threads; i++) {
    const EmberThread *thread = &profile->threads[i];

    put_integer (out, i);
    put_integer (out, thread->tid);
    put_integer (out, thread->process);
    put_text (out, thread->name);
    put_integer (out, thread->start_ns);
    put_optional (out, thread->end_ns, EMBER_STILL_RUNNING);
  }
}

static void
fill_processes (Out *out, const EmberProfile *profile)
{
  for (EmberProcessId i = 0; i < profile->n_processes; i++) {
    const EmberProcess *process = &profile->processes[i];

    put_integer (out, i);
    put_integer (out, process->pid);
    put_text (out, process->name);
    put_text (out, process->command_line);
    put_integer (out, process->start_ns);
    put_optional (out, process->end_ns, EMBER_STILL_RUNNING);
  }
}

/* Commits cut a slice into pieces, which are joined again here. */
static void
fill_slices (Out *out, const EmberProfile *profile)
{
  static const char *const ends[EMBER_N_SLICE_ENDS] = { NULL, "preempted", "blocked", "exited" };
  const EmberSlices *slices = &profile->slices;
  g_autofree gsize *next_on_cpu = g_new0 (gsize, EMBER_NO_CPU); /* 0 for none */
  g_autofree gsize *sequel = g_new0 (gsize, slices->len);
  g_autofree guint8 *is_sequel = g_new0 (guint8, slices->len);

  for (gsize i = slices->len; i-- > 0;) {
    gsize next = next_on_cpu[slices->cpu[i]];

    if (next != 0 && slices->end[i] == EMBER_SLICE_CUT &&
        slices->thread[next] == slices->thread[i] &&
        slices->start_ns[next] == slices->start_ns[i] + slices->duration_ns[i]) {
      sequel[i] = next;
      is_sequel[next] = TRUE;
    }
    next_on_cpu[slices->cpu[i]] = i;
  }

  for (gsize first = 0; first < slices->len; first++) {
    if (is_sequel[first])
      continue;

    gsize last = first;
    while (sequel[last] != 0)
      last = sequel[last];
    put_integer (out, slices->start_ns[first]);
    put_integer (out, slices->start_ns[last] + slices->duration_ns[last] - slices->start_ns[first]);
    put_integer (out, slices->thread[first]);
    put_integer (out, slices->cpu[first]);
    put_text (out, ends[slices->end[last]]);
  }
}

static void
fill_metrics (Out *out, const EmberProfile *profile)
{
  for (EmberMetricId i = 0; i < profile->n_metrics; i++) {
    put_text (out, profile->metrics[i].name);
    put_text (out, ember_unit_get_name (profile->metrics[i].unit));
  }
}

static void
fill_gaps (Out *out, const EmberProfile *profile)
{
  for (guint32 i = 0; i < profile->n_gaps; i++) {
    const EmberGap *gap = &profile->gaps[i];

    put_integer (out, gap->start_ns);
    put_integer (out, gap->end_ns - gap->start_ns);
    put_optional (out, gap->cpu, EMBER_NO_CPU);
    put_unsigned (out, gap->n_lost);
  }
}

static const struct {
  const char *name;
  const char *columns;
  void (*fill) (Out *out, const EmberProfile *profile); /* NULL where no profile has any rows */
} tables[] = {
  { "samples",
    "time_ns INTEGER, thread_id INTEGER, cpu INTEGER, stack_id INTEGER, metric TEXT, weight "
    "INTEGER",
    fill_samples },
  { "stacks",
    "id INTEGER PRIMARY KEY, parent_id INTEGER, function_id INTEGER, depth INTEGER, inlined "
    "INTEGER, file TEXT, line INTEGER",
    fill_stacks },
  { "functions",
    "id INTEGER PRIMARY KEY, name TEXT, module TEXT, module_id INTEGER, file TEXT, line INTEGER",
    fill_functions },
  { "modules", "id INTEGER PRIMARY KEY, name TEXT, path TEXT, build_id TEXT", fill_modules },
  { "threads",
    "id INTEGER PRIMARY KEY, tid INTEGER, process_id INTEGER, name TEXT, start_ns INTEGER, end_ns "
    "INTEGER",
    fill_threads },
  { "processes",
    "id INTEGER PRIMARY KEY, pid INTEGER, name TEXT, command_line TEXT, start_ns INTEGER, end_ns "
    "INTEGER",
    fill_processes },
  { "slices", "time_ns INTEGER, duration_ns INTEGER, thread_id INTEGER, cpu INTEGER, ended TEXT",
    fill_slices },
  { "metrics", "name TEXT, unit TEXT", fill_metrics },
  { "gaps", "time_ns INTEGER, duration_ns INTEGER, cpu INTEGER, lost_records INTEGER", fill_gaps },
  { "counters", "id INTEGER PRIMARY KEY, name TEXT, unit TEXT", NULL },
  { "counter_values", "counter_id INTEGER, time_ns INTEGER, value NUMERIC", NULL },
  { "marks", "time_ns INTEGER, duration_ns INTEGER, name TEXT, message TEXT", NULL },
};

gboolean
ember_flat_tables_create (sqlite3 *db, GError **error)
{
  g_autoptr (GString) sql = g_string_new (NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (tables); i++)
    g_string_append_printf (sql, "CREATE TABLE %s (%s);", tables[i].name, tables[i].columns);
  return ember_database_run (db, sql->str, error);
}

static gboolean
fill (sqlite3 *db, gsize i, const EmberProfile *profile, GError **error)
{
  g_autoptr (GString) sql = g_string_new (NULL);
  g_string_printf (sql, "INSERT INTO %s VALUES (?", tables[i].name);
  for (const char *c = tables[i].columns; *c != '\0'; c++)
    g_string_append (sql, *c == ',' ? ", ?" : "");
  g_autoptr (sqlite3_stmt) insert =
      ember_database_prepare (db, g_string_append_c (sql, ')')->str, error);
  if (insert == NULL)
    return FALSE;

  Out out = { insert, 0, NULL };
  tables[i].fill (&out, profile);
  if (out.error != NULL)
    g_propagate_error (error, out.error);
  return out.error == NULL;
}

gboolean
ember_flat_tables_fill (sqlite3 *db, const char *const *names, const EmberProfile *profile,
                        GError **error)
{
  for (gsize i = 0; i < G_N_ELEMENTS (tables); i++)
    if (tables[i].fill != NULL && g_strv_contains (names, tables[i].name) &&
        !fill (db, i, profile, error))
      return FALSE;
  return TRUE;
}

char *
ember_flat_tables_list (void)
{
  GString *list = g_string_new (NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (tables); i++)
    g_string_append_printf (list, "%s%s", i > 0 ? ", " : "", tables[i].name);
  return g_string_free (list, FALSE);
}
