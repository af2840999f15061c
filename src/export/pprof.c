/* pprof's profile.proto. An id there is ours plus 1, and an address is an offset in its file. */
#include <string.h>

#include "analysis/samples.h"
#include "export/formats.h"
#include "export/protobuf.h"
#include "profile/pair-index.h"

/* The numbers of the fields. */
enum {
  PROFILE_SAMPLE_TYPE = 1,
  PROFILE_SAMPLE = 2,
  PROFILE_MAPPING = 3,
  PROFILE_LOCATION = 4,
  PROFILE_FUNCTION = 5,
  PROFILE_STRING = 6,
  PROFILE_TIME = 9,
  PROFILE_DURATION = 10,
  PROFILE_PERIOD_TYPE = 11,
  PROFILE_PERIOD = 12,
  PROFILE_COMMENT = 13,
  PROFILE_DEFAULT_TYPE = 14,
};
enum {
  TYPE_NAME = 1,
  TYPE_UNIT = 2
};
enum {
  SAMPLE_LOCATIONS = 1,
  SAMPLE_VALUES = 2,
  SAMPLE_LABEL = 3
};
enum {
  LABEL_KEY = 1,
  LABEL_TEXT = 2
};
enum {
  MAPPING_ID = 1,
  MAPPING_LIMIT = 3,
  MAPPING_FILE = 5,
  MAPPING_BUILD_ID = 6,
  MAPPING_HAS_FUNCTIONS = 7,
  MAPPING_HAS_FILES = 8,
  MAPPING_HAS_LINES = 9,
  MAPPING_HAS_INLINES = 10,
};
enum {
  LOCATION_ID = 1,
  LOCATION_MAPPING = 2,
  LOCATION_ADDRESS = 3,
  LOCATION_LINE = 4
};
enum {
  LINE_FUNCTION = 1,
  LINE_NUMBER = 2
};
enum {
  FUNCTION_ID = 1,
  FUNCTION_NAME = 2,
  FUNCTION_FILE = 4,
  FUNCTION_LINE = 5
};

typedef struct {
  EmberMetricId metric;
  gboolean counts_samples;
} SampleType;

/* What one row adds to one value of a sample. */
typedef struct {
  guint64 weight;
  EmberThreadId thread;
  guint32 column;
} Part;

typedef struct {
  const EmberExport *export;
  const EmberProfile *profile; /* trimmed */
  EmberMetricId metric;        /* of the query */
  EmberProtoStream stream;
  GHashTable *strings;
  GString *message;
  GString *inner;
  EmberPairIndex functions; /* (function, file) */
} Writer;

static guint32
intern (Writer *self, const char *text)
{
  guint32 id = g_hash_table_size (self->strings);
  gpointer known;

  if (g_hash_table_lookup_extended (self->strings, text, NULL, &known))
    return GPOINTER_TO_UINT (known);

  g_autofree char *valid = g_utf8_make_valid (text, -1);
  g_hash_table_insert (self->strings, g_strdup (text), GUINT_TO_POINTER (id));
  ember_proto_add_bytes (self->stream.fields, PROFILE_STRING, valid, strlen (valid));
  return id;
}

static void
end_message (Writer *self, guint field)
{
  ember_proto_add_message (self->stream.fields, field, self->message);
  ember_proto_stream_drain (&self->stream);
}

/* As Go calls them, which is what pprof's options and Pyroscope go by. */
static const char *
name_type (const EmberMetric *metric)
{
  static const char *const names[][2] = { { "allocated", "alloc_space" },
                                          { "allocations", "alloc_objects" },
                                          { "leaked", "inuse_space" } };

  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    if (g_str_equal (metric->name, names[i][0]))
      return names[i][1];
  return metric->name;
}

static void
write_type (Writer *self, guint field, const char *name, EmberUnit unit)
{
  ember_proto_add_number (self->message, TYPE_NAME, intern (self, name));
  ember_proto_add_number (self->message, TYPE_UNIT, intern (self, ember_unit_get_name (unit)));
  end_message (self, field);
}

/* A sum like "wall" goes in only if it was asked for: Pyroscope takes a profile that has it for no
 * CPU profile. */
static GArray *
write_types (Writer *self)
{
  const EmberProfile *profile = self->profile;
  GArray *types = g_array_new (FALSE, FALSE, sizeof (SampleType));
  SampleType count = { ember_profile_find_metric (profile, EMBER_METRIC_CPU), TRUE };

  if (count.metric != EMBER_NONE && profile->has_times &&
      ember_profile_find_metric (profile, "samples") == EMBER_NONE) {
    g_array_append_val (types, count);
    write_type (self, PROFILE_SAMPLE_TYPE, "samples", EMBER_UNIT_COUNT);
  }
  for (SampleType type = { 0 }; type.metric < profile->n_metrics; type.metric++) {
    const EmberMetric *metric = &profile->metrics[type.metric];

    if (metric->plus_waits && type.metric != self->metric &&
        g_str_equal (metric->name, EMBER_METRIC_WALL))
      continue;
    g_array_append_val (types, type);
    write_type (self, PROFILE_SAMPLE_TYPE, name_type (metric), metric->unit);
  }
  return types;
}

static void
write_facts (Writer *self)
{
  const EmberProfile *profile = self->profile;
  const char *title = ember_profile_get_property (profile, EMBER_PROPERTY_TITLE);
  GString *fields = self->stream.fields;

  ember_proto_add_number (fields, PROFILE_TIME, (guint64) ember_export_get_date_ns (profile));
  ember_proto_add_number (fields, PROFILE_DURATION, (guint64) profile->duration_ns);
  if (title != NULL)
    ember_proto_add_number (fields, PROFILE_COMMENT, intern (self, title));
  for (guint32 i = 0; i < profile->n_warnings; i++)
    ember_proto_add_number (fields, PROFILE_COMMENT, intern (self, profile->warnings[i]));
  if (self->metric >= profile->n_metrics)
    return;

  const EmberMetric *metric = &profile->metrics[self->metric];
  gint64 period =
      g_str_equal (metric->name, EMBER_METRIC_CPU) ? ember_export_get_interval_ns (profile) : 0;
  write_type (self, PROFILE_PERIOD_TYPE, name_type (metric), metric->unit);
  ember_proto_add_number (fields, PROFILE_PERIOD, (guint64) MAX (period, 1));
  ember_proto_add_number (fields, PROFILE_DEFAULT_TYPE, intern (self, name_type (metric)));
}

static void
add_label (Writer *self, GString *labels, const char *key, const char *text)
{
  if (*text == '\0')
    return;
  ember_proto_add_number (self->inner, LABEL_KEY, intern (self, key));
  ember_proto_add_number (self->inner, LABEL_TEXT, intern (self, text));
  ember_proto_add_message (labels, SAMPLE_LABEL, self->inner);
}

/* The keys of Parca's agent, whose values are all text. */
static GString *
encode_labels (Writer *self, const EmberThread *thread)
{
  const EmberProcess *process = &self->profile->processes[thread->process];
  GString *labels = g_string_new (NULL);
  char pid[16] = "", tid[16] = "";

  if (process->pid > 0)
    g_snprintf (pid, sizeof pid, "%d", process->pid);
  if (thread->tid > 0)
    g_snprintf (tid, sizeof tid, "%d", thread->tid);
  add_label (self, labels, "comm", process->name);
  add_label (self, labels, "pid", pid);
  add_label (self, labels, "thread_id", tid);
  add_label (self, labels, "thread_name", thread->name);
  return labels;
}

/* Counts each stack's parts in @places; or with @parts, puts each there and moves its place on. */
static void
walk_parts (Writer *self, const GArray *types, gsize *places, Part *parts)
{
  g_autoptr (EmberQuery) everything = ember_query_new ();

  for (guint column = 0; column < types->len; column++) {
    SampleType type = g_array_index (types, SampleType, column);
    g_autoptr (EmberQuery) query = ember_query_with_metric (everything, type.metric);
    g_auto (EmberSampleWalk) walk;

    for (ember_sample_walk_init (&walk, self->profile, query); ember_sample_walk_next (&walk);)
      for (guint i = 0; i < walk.len; i++) {
        gsize place = places[walk.series->stack[walk.rows[i]]]++;

        if (parts != NULL)
          parts[place] = (Part){ type.counts_samples ? 1 : walk.weights[i],
                                 walk.series->thread[walk.rows[i]], column };
      }
  }
}

/* The sums of one stack. */
typedef struct {
  guint n_columns;
  GArray *threads;
  GArray *values;         /* a row for each of the threads */
  guint32 *row_of_thread; /* plus 1 */
  GString **labels;       /* by thread; NULL until needed */
} Sums;

static void
add_part (Sums *sums, const Part *part)
{
  guint32 *row = &sums->row_of_thread[part->thread];

  if (*row == 0) {
    *row = g_array_append_val (sums->threads, part->thread)->len;
    g_array_set_size (sums->values, *row);
  }
  g_array_index (sums->values, guint64, (gsize) (*row - 1) * sums->n_columns + part->column) +=
      part->weight;
}

/* A sample for each thread. Leaves @sums empty. */
static void
write_sums (Writer *self, EmberStackId leaf, Sums *sums, GString *locations)
{
  const EmberStack *stacks = self->profile->stacks;
  const guint64 *value = (const guint64 *) sums->values->data;

  for (EmberStackId stack = leaf; stack != EMBER_NONE; stack = stacks[stack].parent)
    ember_proto_add_varint (self->inner, stacks[stack].frame + 1);
  ember_proto_add_message (g_string_truncate (locations, 0), SAMPLE_LOCATIONS, self->inner);

  for (guint row = 0; row < sums->threads->len; row++) {
    EmberThreadId thread = g_array_index (sums->threads, EmberThreadId, row);

    if (sums->labels[thread] == NULL)
      sums->labels[thread] = encode_labels (self, &self->profile->threads[thread]);
    g_string_append_len (self->message, locations->str, (gssize) locations->len);
    for (guint column = 0; column < sums->n_columns; column++, value++)
      ember_proto_add_varint (self->inner, MIN (*value, G_MAXINT64));
    ember_proto_add_message (self->message, SAMPLE_VALUES, self->inner);
    g_string_append_len (self->message, sums->labels[thread]->str,
                         (gssize) sums->labels[thread]->len);
    end_message (self, PROFILE_SAMPLE);
    sums->row_of_thread[thread] = 0;
  }
  g_array_set_size (sums->threads, 0);
  g_array_set_size (sums->values, 0);
}

/* Stack by stack, so that each is spelt once, and its repeats compress to nearly nothing. */
static void
write_samples (Writer *self, const GArray *types)
{
  const EmberProfile *profile = self->profile;
  g_autofree gsize *places = g_new0 (gsize, (gsize) profile->n_stacks + 1);

  walk_parts (self, types, places + 1, NULL);
  for (EmberStackId id = 0; id < profile->n_stacks; id++)
    places[id + 1] += places[id];

  g_autofree Part *parts = g_new0 (Part, places[profile->n_stacks] + 1);
  walk_parts (self, types, places, parts);

  g_autoptr (GArray) threads = g_array_new (FALSE, FALSE, sizeof (EmberThreadId));
  g_autoptr (GArray) values =
      g_array_new (FALSE, TRUE, MAX (types->len, 1) * (guint) sizeof (guint64));
  g_autofree guint32 *row_of_thread = g_new0 (guint32, profile->n_threads);
  g_autofree GString **labels = g_new0 (GString *, profile->n_threads);
  g_autoptr (GString) locations = g_string_new (NULL);
  Sums sums = { types->len, threads, values, row_of_thread, labels };
  gsize next = 0;

  for (EmberStackId id = 0;
       id < profile->n_stacks && ember_export_goes_on (self->export, self->stream.out); id++) {
    while (next < places[id])
      add_part (&sums, &parts[next++]);
    if (threads->len > 0)
      write_sums (self, id, &sums, locations);
  }
  for (EmberThreadId id = 0; id < profile->n_threads; id++)
    if (labels[id] != NULL)
      g_string_free (labels[id], TRUE);
}

/* "Has functions" keeps pprof from naming the code again, from whatever file has that path. */
static void
write_mapping (Writer *self, EmberModuleId id, guint64 last_offset)
{
  const EmberModule *module = &self->profile->modules[id];
  gboolean has_lines = self->profile->names->naming[id] == EMBER_NAMING_DEBUG_INFO;
  const char *path = module->kind == EMBER_MODULE_KERNEL ? "[kernel.kallsyms]" : module->path;

  ember_proto_add_number (self->message, MAPPING_ID, id + 1);
  ember_proto_add_number (self->message, MAPPING_LIMIT,
                          MAX (module->size, MIN (last_offset, G_MAXUINT64 - 1) + 1));
  ember_proto_add_number (self->message, MAPPING_FILE, intern (self, path));
  if (module->build_id != NULL)
    ember_proto_add_number (self->message, MAPPING_BUILD_ID, intern (self, module->build_id));
  ember_proto_add_number (self->message, MAPPING_HAS_FUNCTIONS, TRUE);
  for (guint field = MAPPING_HAS_FILES; has_lines && field <= MAPPING_HAS_INLINES; field++)
    ember_proto_add_number (self->message, field, TRUE);
  end_message (self, PROFILE_MAPPING);
}

/* Readers take the first for the program: that is the own code with the most frames. */
static void
write_mappings (Writer *self)
{
  const EmberProfile *profile = self->profile;
  g_autofree guint64 *last = g_new0 (guint64, profile->n_modules);
  g_autofree guint32 *n_frames = g_new0 (guint32, profile->n_modules);
  EmberModuleId program = 0;

  for (const EmberFrame *frame = profile->frames; frame < profile->frames + profile->n_frames;
       frame++) {
    last[frame->module] = MAX (last[frame->module], frame->offset);
    if (ember_module_get_origin (&profile->modules[frame->module]) == EMBER_ORIGIN_OWN &&
        ++n_frames[frame->module] > n_frames[program])
      program = frame->module;
  }
  for (guint32 i = 0; i < profile->n_modules; i++) {
    EmberModuleId id = (program + i) % profile->n_modules;

    write_mapping (self, id, last[id]);
  }
}

/* A line has no file but its function's, so a function goes in once for each file that its lines
 * are in. It gets no system name, which would make pprof cut its parameters off. */
static guint32
write_function (Writer *self, const EmberLocation *location)
{
  const EmberNames *names = self->profile->names;
  const EmberFunction *function = &names->functions[location->function];
  EmberFileId file = location->file != EMBER_NONE ? location->file : function->file;
  guint32 next_id = (guint32) self->functions.n_used + 1;
  guint32 id = ember_pair_index_intern (&self->functions, location->function, file, next_id);

  if (id != next_id)
    return id;

  g_autoptr (GString) message = g_string_new (NULL);
  ember_proto_add_number (message, FUNCTION_ID, id);
  ember_proto_add_number (message, FUNCTION_NAME, intern (self, function->name));
  if (file != EMBER_NONE)
    ember_proto_add_number (message, FUNCTION_FILE, intern (self, names->files[file]));
  if (file == function->file)
    ember_proto_add_number (message, FUNCTION_LINE, function->line);
  ember_proto_add_message (self->stream.fields, PROFILE_FUNCTION, message);
  return id;
}

static void
write_location (Writer *self, EmberFrameId id)
{
  guint32 length;
  const EmberLocation *chain = ember_names_get_chain (self->profile->names, id, &length);

  ember_proto_add_number (self->message, LOCATION_ID, id + 1);
  ember_proto_add_number (self->message, LOCATION_MAPPING, self->profile->frames[id].module + 1);
  ember_proto_add_number (self->message, LOCATION_ADDRESS, self->profile->frames[id].offset);
  while (length-- > 0) {
    ember_proto_add_number (self->inner, LINE_FUNCTION, write_function (self, &chain[length]));
    ember_proto_add_number (self->inner, LINE_NUMBER, chain[length].line);
    ember_proto_add_message (self->message, LOCATION_LINE, self->inner);
  }
  end_message (self, PROFILE_LOCATION);
}

void
ember_export_write_pprof (const EmberExport *export, FILE *out)
{
  g_autoptr (EmberProfile) profile = ember_profile_trim (
      export->profile, export->query, export->only_its_metric ? 0 : EMBER_TRIM_ALL_METRICS,
      export->cancellable);

  if (profile == NULL)
    return;

  g_autoptr (GHashTable) strings = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GString) message = g_string_new (NULL);
  g_autoptr (GString) inner = g_string_new (NULL);
  Writer self = { .export = export,
                  .profile = profile,
                  .metric = export->only_its_metric ? 0 : export->query->metric,
                  .strings = strings,
                  .message = message,
                  .inner = inner };

  ember_proto_stream_init (&self.stream, out);
  intern (&self, "");

  g_autoptr (GArray) types = write_types (&self);
  write_facts (&self);
  write_mappings (&self);
  for (EmberFrameId id = 0; id < profile->n_frames && ember_export_goes_on (export, out); id++)
    write_location (&self, id);
  write_samples (&self, types);
  ember_proto_stream_finish (&self.stream);
  ember_pair_index_clear (&self.functions);
}
