#include "analysis/rebuild/builder.h"

#include <string.h>

static void
clear_code (gpointer code)
{
  g_free (((EmberCode *) code)->notes);
}

static void
unref_source (gpointer source)
{
  if (source != NULL)
    ember_source_unref (source);
}

void
ember_builder_init (EmberBuilder *builder)
{
  *builder = (EmberBuilder){
    .profile = ember_profile_new (),
    .names = ember_names_new (0),
    .code_names = ember_names_new (0),
    .code = g_array_new (FALSE, FALSE, sizeof (EmberCode)),
    .sources = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, unref_source),
    .naming = g_byte_array_new (),
    .modules = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
    .tracks = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
    .mark_kinds = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
  };
  g_array_set_clear_func (builder->code, clear_code);
}

void
ember_builder_clear (EmberBuilder *builder)
{
  ember_profile_unref (builder->profile);
  ember_names_unref (builder->names);
  ember_names_unref (builder->code_names);
  g_array_unref (builder->code);
  g_hash_table_unref (builder->sources);
  g_byte_array_unref (builder->naming);
  g_hash_table_unref (builder->modules);
  g_hash_table_unref (builder->tracks);
  g_hash_table_unref (builder->mark_kinds);
  ember_pair_index_clear (&builder->locations);
  ember_pair_index_clear (&builder->chains);
  ember_pair_index_clear (&builder->frames);
}

/* Takes @key. A new one gets @next_id. */
static guint32
intern_key (GHashTable *table, char *key, guint32 next_id)
{
  gpointer id;

  if (!g_hash_table_lookup_extended (table, key, NULL, &id)) {
    g_hash_table_insert (table, key, GUINT_TO_POINTER (next_id));
    return next_id;
  }
  g_free (key);
  return GPOINTER_TO_UINT (id);
}

static char *
identify_build (const EmberProfile *profile, const EmberModule *module)
{
  const char *release = ember_profile_get_property (profile, EMBER_PROPERTY_KERNEL);

  if (module->build_id != NULL)
    return g_strdup_printf ("%u id %s %s", module->kind, module->build_id, module->name);
  if (release == NULL || (module->kind != EMBER_MODULE_KERNEL && module->kind != EMBER_MODULE_VDSO))
    release = "";
  return g_strdup_printf ("%u %" G_GUINT64_FORMAT " %" G_GINT64_FORMAT " %d %s\n%s", module->kind,
                          module->size, module->mtime_ns, module->pid, release, module->path);
}

EmberModuleId
ember_builder_add_module (EmberBuilder *builder, const EmberProfile *from, EmberModuleId module)
{
  guint8 naming = from->names->naming[module];
  EmberModuleId id = intern_key (builder->modules, identify_build (from, &from->modules[module]),
                                 builder->profile->n_modules);

  if (id == builder->profile->n_modules) {
    ember_profile_add_module (builder->profile, &from->modules[module]);
    g_byte_array_append (builder->naming, &naming, 1);
  }
  /* The worst, so that adding symbols mends the frames of the part that lacked them. */
  builder->naming->data[id] = MIN (builder->naming->data[id], naming);
  return id;
}

static guint32
intern_pair (EmberPairIndex *index, guint32 narrow, guint64 wide)
{
  return ember_pair_index_intern (index, narrow, wide, (guint32) index->n_used);
}

EmberFrameId
ember_builder_add_frame (EmberBuilder *builder, EmberFrame frame, const EmberLocation *chain,
                         guint32 length)
{
  guint32 key = intern_pair (&builder->chains, EMBER_NONE, frame.module);

  for (const EmberLocation *at = chain; at < chain + length; at++)
    key = intern_pair (
        &builder->chains, key,
        intern_pair (&builder->locations, at->function, (guint64) at->file << 32 | at->line));

  EmberFrameId id = intern_pair (&builder->frames, key, frame.offset);
  if (id == builder->profile->n_frames) {
    *ember_profile_grow_frames (builder->profile, 1) = frame;
    ember_names_add_frame (builder->names, chain, length);
  }
  return id;
}

EmberTrackId
ember_builder_add_track (EmberBuilder *builder, const EmberTrack *track)
{
  char *key = g_strdup_printf ("%u %u %u %s", track->kind, track->cpu, track->process,
                               track->label != NULL ? track->label : "");
  EmberTrackId id = intern_key (builder->tracks, key, builder->profile->n_tracks);

  return id < builder->profile->n_tracks ? id : ember_profile_add_track (builder->profile, track);
}

EmberMarkKindId
ember_builder_add_mark_kind (EmberBuilder *builder, const EmberMarkKind *kind)
{
  char *key = g_strdup_printf ("%u %s\n%s", kind->level, kind->group, kind->name);
  EmberMarkKindId id = intern_key (builder->mark_kinds, key, builder->profile->n_mark_kinds);

  return id < builder->profile->n_mark_kinds ? id
                                             : ember_profile_add_mark_kind (builder->profile, kind);
}

void
ember_builder_add_source (EmberBuilder *builder, EmberSource *source)
{
  EmberSource *known = NULL;
  gboolean is_new =
      !g_hash_table_lookup_extended (builder->sources, source->path, NULL, (gpointer *) &known);

  /* Either of two texts would put the other build's costs on the wrong lines. */
  if (known != NULL && memcmp (known->digest, source->digest, EMBER_DIGEST_SIZE) != 0)
    g_hash_table_insert (builder->sources, g_strdup (source->path), NULL);
  else if (is_new || (known != NULL && source->size > known->size))
    g_hash_table_insert (builder->sources, g_strdup (source->path), ember_source_ref (source));
}

static EmberEmbedded *
finish_embedded (EmberBuilder *builder)
{
  EmberEmbedded *embedded = ember_embedded_new (builder->profile->n_modules);
  g_autoptr (GList) sources = g_hash_table_get_values (builder->sources);

  embedded->source_withheld = builder->source_withheld;
  for (GList *link = sources; link != NULL && !embedded->source_withheld; link = link->next)
    if (link->data != NULL)
      ember_embedded_add_source (embedded, link->data);
  for (guint i = 0; i < builder->code->len; i++) {
    const EmberCode *code = &g_array_index (builder->code, EmberCode, i);

    if (ember_embedded_find_code (embedded, code->module, code->offset) == NULL)
      ember_embedded_add_code (embedded, code, builder->code_names);
  }
  return embedded;
}

EmberProfile *
ember_builder_finish (EmberBuilder *builder)
{
  EmberProfile *profile = builder->profile;
  g_autoptr (EmberNames) names = ember_names_new (profile->n_modules);
  g_auto (EmberNamesCopier) copier = ember_names_start_copying (builder->names, names);

  for (EmberFrameId frame = 0; frame < profile->n_frames; frame++)
    ember_names_copy_frame (&copier, frame);
  for (EmberModuleId module = 0; module < profile->n_modules; module++)
    ember_names_set_naming (names, module, builder->naming->data[module]);
  if (builder->has_embedded)
    profile->embedded = finish_embedded (builder);
  ember_profile_freeze (profile);
  return ember_profile_with_names (profile, names);
}
