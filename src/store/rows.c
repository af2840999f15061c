#include "store/rows.h"

#include <string.h>

#include "profile/limits.h"
#include "store/guard.h"

#include "profile/afterlife.h"
#include "store/revision.h"

typedef enum {
  FIELD_SIGNED,
  FIELD_UNSIGNED,
  FIELD_TEXT,
  FIELD_TEXT_OR_NULL,
} FieldType;

typedef struct {
  const char *name;
  FieldType type;
  gsize offset;
  gsize width;
} Field;

#define MAX_FIELDS 6
#define FIELD(Row, field, type)                                             \
  {                                                                         \
#field, FIELD_##type, offsetof(Row, field), sizeof((Row *) NULL)->field \
  }

typedef union {
  EmberProfile recording;
  EmberModule module;
  EmberProcess process;
  EmberThread thread;
  EmberCpu cpu;
  EmberSeries series;
  EmberMetric metric;
  EmberOutsider outsider;
  EmberTotal total;
  EmberTrack track;
  EmberMarkKind mark_kind;
  EmberGap gap;
  EmberDiagnostic diagnostic;
  EmberProperty property;
  const char *warning;
} Row;

/* Each of these adds a row that was read, or returns FALSE if it cannot be right. */

static gboolean
is_span (gint64 start_ns, gint64 end_ns)
{
  return start_ns >= 0 && start_ns <= MIN (end_ns, EMBER_MAX_TIME_NS) &&
         (end_ns <= EMBER_MAX_TIME_NS || end_ns == EMBER_STILL_RUNNING);
}

static gboolean
add_recording (EmberProfile *profile, const Row *row)
{
  profile->complete = row->recording.complete != 0;
  profile->has_times = row->recording.has_times != 0;
  profile->duration_ns = row->recording.duration_ns;
  return profile->duration_ns >= 0 && profile->duration_ns <= EMBER_MAX_TIME_NS;
}

static gboolean
add_module (EmberProfile *profile, const Row *row)
{
  const char *build_id = row->module.build_id;

  ember_profile_add_module (profile, &row->module);
  /* A build-id becomes part of paths and addresses. */
  return row->module.kind < EMBER_N_MODULE_KINDS &&
         (build_id == NULL ||
          (strlen (build_id) >= 2 && build_id[strspn (build_id, "0123456789abcdef")] == '\0'));
}

static gboolean
add_process (EmberProfile *profile, const Row *row)
{
  ember_profile_add_process (profile, &row->process);
  return is_span (row->process.start_ns, row->process.end_ns);
}

static gboolean
add_thread (EmberProfile *profile, const Row *row)
{
  ember_profile_add_thread (profile, &row->thread);
  return row->thread.process < profile->n_processes &&
         is_span (row->thread.start_ns, row->thread.end_ns);
}

static gboolean
add_cpu (EmberProfile *profile, const Row *row)
{
  ember_profile_add_cpu (profile, row->cpu);
  return row->cpu != EMBER_NO_CPU;
}

static gboolean
add_series (EmberProfile *profile, const Row *row)
{
  const EmberSeries *series = &row->series;

  if (series->n_weights == 0 || series->n_weights > EMBER_MAX_WEIGHTS ||
      (series->holds_waits && (series->n_weights != 1 || profile->waits != EMBER_NONE)))
    return FALSE;
  if (series->holds_waits)
    ember_profile_add_waits (profile);
  else
    ember_profile_add_series (profile, series->n_weights);
  return TRUE;
}

static gboolean
add_metric (EmberProfile *profile, const Row *row)
{
  const EmberMetric *metric = &row->metric;

  ember_profile_add_metric (profile, metric);
  return metric->unit < EMBER_N_UNITS && metric->series < profile->n_series &&
         metric->column < profile->series[metric->series].n_weights &&
         (!metric->plus_waits ||
          (profile->waits != EMBER_NONE && metric->series != profile->waits));
}

static gboolean
add_outsider (EmberProfile *profile, const Row *row)
{
  ember_profile_add_outsider (profile, &row->outsider);
  return TRUE;
}

static gboolean
add_total (EmberProfile *profile, const Row *row)
{
  ember_profile_add_total (profile, &row->total);
  return TRUE;
}

static gboolean
add_track (EmberProfile *profile, const Row *row)
{
  ember_profile_add_track (profile, &row->track);
  return row->track.kind < EMBER_N_TRACK_KINDS &&
         (row->track.process == EMBER_NONE || row->track.process < profile->n_processes);
}

static gboolean
add_mark_kind (EmberProfile *profile, const Row *row)
{
  ember_profile_add_mark_kind (profile, &row->mark_kind);
  return row->mark_kind.level < EMBER_N_LEVELS;
}

static gboolean
add_gap (EmberProfile *profile, const Row *row)
{
  ember_profile_add_gap (profile, &row->gap);
  return is_span (row->gap.start_ns, row->gap.end_ns) && row->gap.end_ns <= profile->duration_ns;
}

static gboolean
add_diagnostic (EmberProfile *profile, const Row *row)
{
  ember_profile_count (profile, row->diagnostic.name, row->diagnostic.value);
  return TRUE;
}

static gboolean
add_property (EmberProfile *profile, const Row *row)
{
  ember_profile_set_property (profile, row->property.key, row->property.value);
  return TRUE;
}

static gboolean
add_warning (EmberProfile *profile, const Row *row)
{
  ember_profile_add_warning (profile, row->warning);
  return TRUE;
}

typedef struct {
  const char *name;
  gsize row_size;
  gsize rows_offset; /* in EmberProfile; 0 for the one row that is the profile itself */
  gsize count_offset;
  guint32 max_rows;
  gboolean (*add) (EmberProfile *profile, const Row *row);
  Field fields[MAX_FIELDS + 1];
} Table;

#define MANY EMBER_MAX_ROWS
#define FEW EMBER_MAX_FEW_ROWS
#define TABLE(name)                                                           \
#name, sizeof *((EmberProfile *) NULL)->name, offsetof(EmberProfile, name), \
      offsetof(EmberProfile, n_##name)

/* A table refers only to those before it. */
static const Table tables[] = {
  { "recording",
    sizeof (EmberProfile),
    0,
    0,
    1,
    add_recording,
    { FIELD (EmberProfile, complete, SIGNED), FIELD (EmberProfile, has_times, SIGNED),
      FIELD (EmberProfile, duration_ns, SIGNED) } },
  { TABLE (properties),
    FEW,
    add_property,
    { FIELD (EmberProperty, key, TEXT), FIELD (EmberProperty, value, TEXT) } },
  { TABLE (modules),
    MANY,
    add_module,
    { FIELD (EmberModule, kind, UNSIGNED), FIELD (EmberModule, path, TEXT),
      FIELD (EmberModule, build_id, TEXT_OR_NULL), FIELD (EmberModule, size, UNSIGNED),
      FIELD (EmberModule, mtime_ns, SIGNED), FIELD (EmberModule, pid, SIGNED) } },
  { TABLE (processes),
    MANY,
    add_process,
    { FIELD (EmberProcess, pid, SIGNED), FIELD (EmberProcess, name, TEXT),
      FIELD (EmberProcess, command_line, TEXT_OR_NULL), FIELD (EmberProcess, start_ns, SIGNED),
      FIELD (EmberProcess, end_ns, SIGNED) } },
  { TABLE (threads),
    MANY,
    add_thread,
    { FIELD (EmberThread, tid, SIGNED), FIELD (EmberThread, process, UNSIGNED),
      FIELD (EmberThread, name, TEXT), FIELD (EmberThread, start_ns, SIGNED),
      FIELD (EmberThread, end_ns, SIGNED) } },
  { TABLE (cpus), EMBER_NO_CPU, add_cpu, { { "cpu", FIELD_UNSIGNED, 0, sizeof (EmberCpu) } } },
  { TABLE (series),
    FEW,
    add_series,
    { FIELD (EmberSeries, n_weights, UNSIGNED), FIELD (EmberSeries, holds_waits, SIGNED) } },
  { TABLE (metrics),
    FEW,
    add_metric,
    { FIELD (EmberMetric, name, TEXT),
      FIELD (EmberMetric, unit, UNSIGNED),
      FIELD (EmberMetric, series, UNSIGNED),
      { "weight", FIELD_UNSIGNED, offsetof (EmberMetric, column), sizeof (guint) },
      FIELD (EmberMetric, plus_waits, SIGNED) } },
  { TABLE (outsiders),
    MANY,
    add_outsider,
    { FIELD (EmberOutsider, pid, SIGNED), FIELD (EmberOutsider, name, TEXT) } },
  { TABLE (totals),
    FEW,
    add_total,
    { FIELD (EmberTotal, name, TEXT), FIELD (EmberTotal, raw, UNSIGNED),
      FIELD (EmberTotal, enabled_ns, UNSIGNED), FIELD (EmberTotal, running_ns, UNSIGNED) } },
  { TABLE (tracks),
    MANY,
    add_track,
    { FIELD (EmberTrack, kind, UNSIGNED), FIELD (EmberTrack, label, TEXT_OR_NULL),
      FIELD (EmberTrack, cpu, UNSIGNED), FIELD (EmberTrack, process, UNSIGNED) } },
  { TABLE (mark_kinds),
    MANY,
    add_mark_kind,
    { { "mark_group", FIELD_TEXT, offsetof (EmberMarkKind, group), sizeof (const char *) },
      FIELD (EmberMarkKind, name, TEXT),
      FIELD (EmberMarkKind, level, UNSIGNED) } },
  { TABLE (gaps),
    MANY,
    add_gap,
    { FIELD (EmberGap, start_ns, SIGNED), FIELD (EmberGap, end_ns, SIGNED),
      FIELD (EmberGap, cpu, UNSIGNED), FIELD (EmberGap, n_lost, UNSIGNED) } },
  { TABLE (diagnostics),
    FEW,
    add_diagnostic,
    { FIELD (EmberDiagnostic, name, TEXT), FIELD (EmberDiagnostic, value, UNSIGNED) } },
  { TABLE (warnings), FEW, add_warning, { { "text", FIELD_TEXT, 0, sizeof (const char *) } } },
};

#define N_TABLES G_N_ELEMENTS (tables)

typedef struct {
  guint32 n_rows; /* in the file */
  guint32 n_copied;
  guint32 *ids; /* of the copied ones */
  guint8 *rows;
} Copy;

struct _EmberRows {
  Copy of[N_TABLES];
};

static const EmberRows no_rows;

static const guint8 *
get_rows (const Table *table, const EmberProfile *profile, guint32 *n_rows)
{
  const guint8 *rows = (const guint8 *) profile;

  *n_rows = 1;
  if (table->rows_offset != 0) {
    *n_rows = G_STRUCT_MEMBER (const guint32, profile, table->count_offset);
    memcpy (&rows, G_STRUCT_MEMBER_P (profile, table->rows_offset), sizeof rows);
  }
  return rows;
}

/* The rows that may have changed since @copy are those in it, and then the new ones. */
static guint32
count_candidates (const Copy *copy, guint32 n_rows)
{
  return copy->n_copied + (n_rows - copy->n_rows);
}

static guint32
get_candidate (const Copy *copy, guint32 i)
{
  return i < copy->n_copied ? copy->ids[i] : copy->n_rows + (i - copy->n_copied);
}

static gboolean
is_final (const Table *table, const EmberProfile *profile, guint32 id)
{
  if (table->add == add_process)
    return ember_is_long_gone (profile->processes[id].end_ns, profile->duration_ns - 1);
  if (table->add == add_thread)
    return ember_is_long_gone (profile->threads[id].end_ns, profile->duration_ns - 1);
  return FALSE;
}

static Copy
copy_table (const Table *table, const EmberProfile *profile, const Copy *before)
{
  Copy copy = { 0 };
  const guint8 *rows = get_rows (table, profile, &copy.n_rows);
  guint32 n = count_candidates (before, copy.n_rows);

  copy.ids = g_new (guint32, n);
  copy.rows = g_malloc_n (n, table->row_size);
  for (guint32 i = 0; i < n; i++) {
    guint32 id = get_candidate (before, i);

    if (is_final (table, profile, id))
      continue;
    memcpy (copy.rows + copy.n_copied * table->row_size, rows + id * table->row_size,
            table->row_size);
    copy.ids[copy.n_copied++] = id;
  }
  return copy;
}

EmberRows *
ember_rows_copy (const EmberProfile *profile, EmberRows *before)
{
  EmberRows *rows = g_new (EmberRows, 1);

  for (gsize i = 0; i < N_TABLES; i++)
    rows->of[i] = copy_table (&tables[i], profile, before != NULL ? &before->of[i] : no_rows.of);
  g_clear_pointer (&before, ember_rows_free);
  return rows;
}

void
ember_rows_free (EmberRows *rows)
{
  for (gsize i = 0; i < N_TABLES; i++) {
    g_free (rows->of[i].ids);
    g_free (rows->of[i].rows);
  }
  g_free (rows);
}

gboolean
ember_rows_create (sqlite3 *db, GError **error)
{
  g_autoptr (GString) sql = g_string_new (NULL);

  for (const Table *table = tables; table < tables + N_TABLES; table++) {
    g_string_append_printf (sql, "CREATE TABLE %s (id INTEGER PRIMARY KEY", table->name);
    for (const Field *field = table->fields; field->name != NULL; field++)
      g_string_append_printf (sql, ", %s %s", field->name,
                              field->type >= FIELD_TEXT ? "TEXT" : "INTEGER");
    g_string_append (sql, ");");
  }
  return ember_database_run (db, sql->str, error);
}

static gint64
get_integer (const Field *field, gconstpointer row)
{
  if (field->width == 2)
    return G_STRUCT_MEMBER (const guint16, row, field->offset);
  if (field->width == 8)
    return G_STRUCT_MEMBER (const gint64, row, field->offset);
  if (field->type == FIELD_SIGNED)
    return G_STRUCT_MEMBER (const gint32, row, field->offset);
  return G_STRUCT_MEMBER (const guint32, row, field->offset);
}

/* Strings are interned, so comparing their addresses will do. */
static gboolean
rows_equal (const Table *table, const guint8 *a, const guint8 *b)
{
  for (const Field *field = table->fields; field->name != NULL; field++)
    if (memcmp (a + field->offset, b + field->offset, field->width) != 0)
      return FALSE;
  return TRUE;
}

static sqlite3_stmt *
prepare_insert (sqlite3 *db, const Table *table, GError **error)
{
  g_autoptr (GString) sql = g_string_new (NULL);

  g_string_printf (sql, "INSERT OR REPLACE INTO %s VALUES (?", table->name);
  for (const Field *field = table->fields; field->name != NULL; field++)
    g_string_append (sql, ", ?");
  return ember_database_prepare (db, g_string_append_c (sql, ')')->str, error);
}

static gboolean
save_table (sqlite3 *db, const Table *table, const EmberProfile *profile, const Copy *written,
            GError **error)
{
  g_autoptr (sqlite3_stmt) insert = NULL;
  guint32 n_rows;
  const guint8 *rows = get_rows (table, profile, &n_rows);

  for (guint32 i = 0; i < count_candidates (written, n_rows); i++) {
    guint32 id = get_candidate (written, i);
    const guint8 *row = rows + id * table->row_size;

    if (i < written->n_copied && rows_equal (table, row, written->rows + i * table->row_size))
      continue;
    if (insert == NULL && (insert = prepare_insert (db, table, error)) == NULL)
      return FALSE;

    int place = 1;
    sqlite3_bind_int64 (insert, place++, id);
    for (const Field *field = table->fields; field->name != NULL; field++) {
      if (field->type >= FIELD_TEXT)
        sqlite3_bind_text (insert, place++, G_STRUCT_MEMBER (const char *, row, field->offset), -1,
                           SQLITE_STATIC);
      else
        sqlite3_bind_int64 (insert, place++, get_integer (field, row));
    }
    if (!ember_database_put (insert, error))
      return FALSE;
  }
  return TRUE;
}

gboolean
ember_rows_save (sqlite3 *db, const EmberProfile *profile, const EmberRows *written, GError **error)
{
  if (written == NULL)
    written = &no_rows;
  for (gsize i = 0; i < N_TABLES; i++)
    if (!save_table (db, &tables[i], profile, &written->of[i], error))
      return FALSE;
  return TRUE;
}

static gboolean
read_field (sqlite3_stmt *select, int place, const Field *field, Row *row)
{
  if (field->type >= FIELD_TEXT) {
    const char *text = (const char *) sqlite3_column_text (select, place);
    G_STRUCT_MEMBER (const char *, row, field->offset) = text;
    return text != NULL || field->type == FIELD_TEXT_OR_NULL;
  }
  if (sqlite3_column_type (select, place) != SQLITE_INTEGER)
    return FALSE;

  gint64 value = sqlite3_column_int64 (select, place);
  if (field->width == 2)
    G_STRUCT_MEMBER (guint16, row, field->offset) = (guint16) value;
  else if (field->width == 4)
    G_STRUCT_MEMBER (guint32, row, field->offset) = (guint32) value;
  else
    G_STRUCT_MEMBER (gint64, row, field->offset) = value;
  return get_integer (field, row) == value;
}

/* What all the tables together may still take. */
typedef struct {
  guint64 text_bytes; /* rows can share their text, through a default or through damaged pages */
  EmberBudget budget;
} Allowance;

/* For the current row of @select. */
static gboolean
pay (Allowance *allowance, const Table *table, sqlite3_stmt *select, GError **error)
{
  guint64 size = 0;

  for (int i = 0; table->fields[i].name != NULL; i++)
    if (table->fields[i].type >= FIELD_TEXT)
      size += (guint64) sqlite3_column_bytes (select, i + 1);
  if (size > allowance->text_bytes)
    return ember_database_damaged (table->name, error);
  allowance->text_bytes -= size;

  const char *cause = ember_budget_watch (&allowance->budget, size + 1);
  return cause == NULL || ember_limit_fail (cause, error);
}

/* See revision.h. */
static void
adapt (const Table *table, Row *row)
{
  if (table->add == add_module && row->module.kind >= EMBER_N_MODULE_KINDS)
    row->module.kind = EMBER_MODULE_UNKNOWN;
  if (table->add == add_metric && row->metric.unit >= EMBER_N_UNITS)
    row->metric.unit = EMBER_UNIT_COUNT;
  if (table->add == add_track && row->track.kind >= EMBER_N_TRACK_KINDS)
    row->track.kind = EMBER_TRACK_PROGRAM;
  if (table->add == add_mark_kind && row->mark_kind.level >= EMBER_N_LEVELS)
    row->mark_kind.level = EMBER_LEVEL_MESSAGE;
}

static gboolean
load_table (sqlite3 *db, const Table *table, EmberProfile *profile, Allowance *allowance,
            GError **error)
{
  g_autoptr (GString) sql = g_string_new ("SELECT id");

  for (const Field *field = table->fields; field->name != NULL; field++)
    g_string_append_printf (sql, ", %s", field->name);
  g_string_append_printf (sql, " FROM %s ORDER BY id", table->name);
  g_autoptr (sqlite3_stmt) select = ember_database_prepare (db, sql->str, error);
  if (select == NULL)
    return FALSE;

  gboolean is_later = ember_revision_is_later (profile);
  int status;
  guint32 id = 0;
  for (; (status = sqlite3_step (select)) == SQLITE_ROW; id++) {
    Row row;
    gboolean sound = sqlite3_column_int64 (select, 0) == id;

    if (id == table->max_rows)
      return ember_limit_fail (ember_limit_explain_rows (table->name, id), error);
    if (!pay (allowance, table, select, error))
      return FALSE;
    memset (&row, 0, sizeof row);
    for (int i = 0; sound && table->fields[i].name != NULL; i++)
      sound = read_field (select, i + 1, &table->fields[i], &row);
    if (is_later)
      adapt (table, &row);
    if (!sound || !table->add (profile, &row))
      return ember_database_damaged (table->name, error);
  }
  if (status != SQLITE_DONE)
    return ember_database_fail (db, error);
  return id > 0 || table->rows_offset != 0 || ember_database_damaged (table->name, error);
}

gboolean
ember_rows_load (sqlite3 *db, EmberProfile *profile, GError **error)
{
  Allowance allowance = { .text_bytes = ember_database_get_size (db) };

  for (gsize i = 0; i < N_TABLES; i++)
    if (!load_table (db, &tables[i], profile, &allowance, error))
      return FALSE;
  return profile->n_metrics > 0 || ember_database_damaged ("metrics", error);
}
