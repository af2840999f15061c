#include "store/flat-tables.h"

/* A statement that inserts this many takes half the time of one for each. Every version of SQLite
 * allows 999 values. */
#define ROWS_AT_ONCE 64

typedef struct {
  int type; /* as SQLite's; a blob is a text that is not UTF-8 */
  union {
    const char *text; /* or NULL; it outlives the filling */
    gint64 integer;
    double real;
  };
} Value;

/* Rows are written value by value. After a failure nothing more is. */
typedef struct {
  sqlite3_stmt *insert_many;
  Value *values;
  int n_values;
  int capacity;
  GError *error;
} Out;

static void
insert (Out *out, sqlite3_stmt *statement, const Value *values, int n)
{
  if (out->error != NULL)
    return;
  for (int i = 0; i < n; i++)
    if (values[i].type == SQLITE_INTEGER)
      sqlite3_bind_int64 (statement, i + 1, values[i].integer);
    else if (values[i].type == SQLITE_FLOAT)
      sqlite3_bind_double (statement, i + 1, values[i].real);
    else if (values[i].type == SQLITE_BLOB)
      sqlite3_bind_text (statement, i + 1, g_utf8_make_valid (values[i].text, -1), -1, g_free);
    else
      sqlite3_bind_text (statement, i + 1, values[i].text, -1, SQLITE_STATIC);
  ember_database_put (statement, &out->error);
}

static void
put_value (Out *out, Value value)
{
  out->values[out->n_values++] = value;
  if (out->n_values == out->capacity) {
    insert (out, out->insert_many, out->values, out->capacity);
    out->n_values = 0;
  }
}

static void
put_text (Out *out, const char *text)
{
  put_value (out, (Value){ SQLITE_TEXT, .text = text });
}

/* It may be any bytes, and many readers give up on a table whose text is not UTF-8. */
static void
put_path (Out *out, const char *path)
{
  gboolean is_text = path == NULL || g_utf8_validate (path, -1, NULL);

  put_value (out, (Value){ is_text ? SQLITE_TEXT : SQLITE_BLOB, .text = path });
}

static void
put_integer (Out *out, gint64 value)
{
  put_value (out, (Value){ SQLITE_INTEGER, .integer = value });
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

/* NULL for NaN. */
static void
put_real (Out *out, double value)
{
  put_value (out, (Value){ SQLITE_FLOAT, .real = value });
}

static void
put_unsigned (Out *out, guint64 value)
{
  if (value <= G_MAXINT64)
    put_integer (out, (gint64) value);
  else
    put_real (out, (double) value);
}

static void
put_place (Out *out, const EmberNames *names, EmberFileId file, guint32 line)
{
  put_path (out, file != EMBER_NONE ? names->files[file] : NULL);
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
put_samples (Out *out, const EmberProfile *profile, const gint64 *leaves, const char *metric,
             const EmberSeries *series, guint column)
{
  for (gsize i = 0; i < series->len; i++) {
    put_optional (out, profile->has_times ? series->time_ns[i] : -1, -1);
    put_integer (out, series->thread[i]);
    put_optional (out, series->cpu[i], EMBER_NO_CPU);
    put_integer (out, leaves[series->stack[i]]);
    put_text (out, metric);
    put_unsigned (out, series->weights[column][i]);
  }
}

static void
fill_samples (Out *out, const EmberProfile *profile)
{
  g_autofree gint64 *leaves = number_stacks (profile);

  for (EmberMetricId i = 0; i < profile->n_metrics; i++) {
    const EmberMetric *metric = &profile->metrics[i];

    put_samples (out, profile, leaves, metric->name, &profile->series[metric->series],
                 metric->column);
    if (metric->plus_waits && profile->waits != EMBER_NONE && profile->waits != metric->series)
      put_samples (out, profile, leaves, metric->name, &profile->series[profile->waits], 0);
  }
}

static void
fill_waits (Out *out, const EmberProfile *profile)
{
  static const char *const states[EMBER_N_WAIT_STATES] = { "blocked", "preempted", "woken" };
  static const char *const wakes[EMBER_N_WAKES] = { NULL, "thread", "outsider", "interrupt",
                                                    "not_yet" };

  if (profile->waits == EMBER_NONE)
    return;

  g_autofree gint64 *leaves = number_stacks (profile);
  for (gsize i = 0; i < profile->series[profile->waits].len; i++) {
    EmberWait wait = ember_series_get_wait (&profile->series[profile->waits], i);
    const EmberThread *thread =
        wait.wake == EMBER_WAKE_THREAD ? &profile->threads[wait.waker] : NULL;
    const EmberOutsider *outsider = wait.wake == EMBER_WAKE_OUTSIDER && wait.waker != EMBER_NONE
                                        ? &profile->outsiders[wait.waker]
                                        : NULL;

    put_integer (out, wait.time_ns);
    put_integer (out, wait.duration_ns);
    put_integer (out, wait.thread);
    put_optional (out, wait.cpu, EMBER_NO_CPU);
    put_integer (out, leaves[wait.stack]);
    put_text (out, states[wait.state]);
    put_text (out, wakes[wait.wake]);
    put_optional (out, thread != NULL ? wait.waker : EMBER_NONE, EMBER_NONE);
    put_optional (out, wait.waker_stack != EMBER_NONE ? leaves[wait.waker_stack] : -1, -1);
    put_optional (out,
                  thread != NULL     ? profile->processes[thread->process].pid
                  : outsider != NULL ? outsider->pid
                                     : -1,
                  -1);
    put_text (out, thread != NULL ? thread->name : outsider != NULL ? outsider->name : NULL);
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
    put_path (out, profile->modules[i].path);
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

static void
fill_counters (Out *out, const EmberProfile *profile)
{
  for (EmberTrackId i = 0; i < profile->n_tracks; i++) {
    const EmberTrack *track = &profile->tracks[i];
    const char *kind = ember_track_kind_get_name (track->kind);
    EmberTrackUnit unit = ember_track_kind_get_unit (track->kind);

    put_integer (out, i);
    put_text (out,
              track->kind == EMBER_TRACK_PROGRAM && track->label != NULL ? track->label : kind);
    put_text (out, unit != EMBER_TRACK_UNIT_NONE ? ember_track_unit_get_name (unit) : NULL);
    put_text (out, kind);
    put_text (out, track->label);
    put_optional (out, track->cpu, EMBER_NO_CPU);
    put_optional (out, track->process, EMBER_NONE);
  }
}

static void
fill_counter_values (Out *out, const EmberProfile *profile)
{
  for (gsize i = 0; i < profile->points.len; i++) {
    put_integer (out, profile->points.track[i]);
    put_integer (out, profile->points.time_ns[i]);
    put_real (out, profile->points.value[i]);
  }
}

static void
fill_marks (Out *out, const EmberProfile *profile)
{
  const EmberMarks *marks = &profile->marks;

  for (gsize i = 0; i < marks->len; i++) {
    const EmberMarkKind *kind = &profile->mark_kinds[marks->kind[i]];

    put_integer (out, marks->time_ns[i]);
    put_integer (out, marks->duration_ns[i]);
    put_text (out, kind->name);
    put_text (out, marks->message[i]);
    put_text (out, kind->group);
    put_text (out, ember_log_level_get_name (kind->level));
    put_optional (out, marks->process[i], EMBER_NONE);
  }
}

static void
fill_totals (Out *out, const EmberProfile *profile)
{
  for (guint32 i = 0; i < profile->n_totals; i++) {
    const EmberTotal *total = &profile->totals[i];
    guint64 value;

    put_text (out, total->name);
    if (ember_total_get_value (total, &value))
      put_unsigned (out, value);
    else
      put_text (out, NULL);
    put_unsigned (out, total->raw);
    put_unsigned (out, total->enabled_ns);
    put_unsigned (out, total->running_ns);
  }
}

static const struct {
  const char *name;
  const char *columns;
  void (*fill) (Out *out, const EmberProfile *profile);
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
  { "waits",
    "time_ns INTEGER, duration_ns INTEGER, thread_id INTEGER, cpu INTEGER, stack_id INTEGER, "
    "state TEXT, woken_by TEXT, waker_thread_id INTEGER, waker_stack_id INTEGER, "
    "waker_pid INTEGER, waker_name TEXT",
    fill_waits },
  { "counters",
    "id INTEGER PRIMARY KEY, name TEXT, unit TEXT, kind TEXT, label TEXT, cpu INTEGER, "
    "process_id INTEGER",
    fill_counters },
  { "counter_values", "counter_id INTEGER, time_ns INTEGER, value NUMERIC", fill_counter_values },
  { "marks",
    "time_ns INTEGER, duration_ns INTEGER, name TEXT, message TEXT, group_name TEXT, level TEXT, "
    "process_id INTEGER",
    fill_marks },
  { "totals", "name TEXT, value INTEGER, raw INTEGER, enabled_ns INTEGER, running_ns INTEGER",
    fill_totals },
};

gboolean
ember_flat_tables_create (sqlite3 *db, GError **error)
{
  g_autoptr (GString) sql = g_string_new (NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (tables); i++)
    g_string_append_printf (sql, "CREATE TABLE %s (%s);", tables[i].name, tables[i].columns);
  return ember_database_run (db, sql->str, error);
}

/* With FAIL, SQLite keeps no journal from which to undo a part of the statement. */
static sqlite3_stmt *
prepare_insert (sqlite3 *db, const char *table, int n_columns, int n_rows, GError **error)
{
  g_autoptr (GString) sql = g_string_new (NULL);

  g_string_printf (sql, "INSERT OR FAIL INTO %s VALUES (?", table);
  for (int i = 1; i < n_rows * n_columns; i++)
    g_string_append (sql, i % n_columns != 0 ? ",?" : "),(?");
  return ember_database_prepare (db, g_string_append_c (sql, ')')->str, error);
}

static gboolean
fill (sqlite3 *db, gsize i, const EmberProfile *profile, GError **error)
{
  int n_columns = 1;

  for (const char *c = tables[i].columns; *c != '\0'; c++)
    n_columns += *c == ',';

  g_autoptr (sqlite3_stmt) one = prepare_insert (db, tables[i].name, n_columns, 1, error);
  g_autoptr (sqlite3_stmt) many =
      one != NULL ? prepare_insert (db, tables[i].name, n_columns, ROWS_AT_ONCE, error) : NULL;
  if (many == NULL)
    return FALSE;

  g_autofree Value *values = g_new0 (Value, (gsize) n_columns * ROWS_AT_ONCE);
  Out out = { many, values, 0, n_columns * ROWS_AT_ONCE, NULL };
  tables[i].fill (&out, profile);
  for (int first = 0; first < out.n_values; first += n_columns)
    insert (&out, one, values + first, n_columns);
  if (out.error != NULL)
    g_propagate_error (error, out.error);
  return out.error == NULL;
}

gboolean
ember_flat_tables_fill (sqlite3 *db, const char *const *names, const EmberProfile *profile,
                        GError **error)
{
  for (gsize i = 0; i < G_N_ELEMENTS (tables); i++)
    if (g_strv_contains (names, tables[i].name) && !fill (db, i, profile, error))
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
