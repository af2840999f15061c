/* Which module of one side is which of the other. Modules of one name count as one, and the surest
 * rule pairs them first. */
#include <string.h>

#include "analysis/compare/joint.h"
#include "analysis/rows.h"
#include "profile/pair-index.h"

#define AMBIGUOUS GUINT_TO_POINTER (EMBER_NONE)

typedef struct {
  const EmberProfile *profile;
  EmberModuleId *first;   /* by module: the first of its name */
  EmberModuleId *partner; /* by such a first: one on the other side, or EMBER_NONE */
  guint8 *guessed;
} Side;

/* NULL where the rule does not apply. */
typedef char *Key (const Side *side, const EmberModule *module);

static char *
key_by_name (const Side *side, const EmberModule *module)
{
  return g_strdup_printf ("%d %s", module->kind, module->name);
}

static char *
key_by_build (const Side *side, const EmberModule *module)
{
  return module->kind == EMBER_MODULE_FILE ? g_strdup (module->build_id) : NULL;
}

/* "libz.so.1.3" and "libz-2.so" are both "libzso". */
static char *
key_without_version (const Side *side, const EmberModule *module)
{
  if (module->kind != EMBER_MODULE_FILE)
    return NULL;

  GString *key = g_string_new (NULL);
  for (const char *at = module->name; *at != '\0'; at++)
    if (!g_ascii_isdigit (*at) && strchr (".-_", *at) == NULL)
      g_string_append_c (key, *at);
  return g_string_free (key, FALSE);
}

/* Where one program is left over on each side, it is the same one. Not so on a whole system, where
 * programs come and go. */
static char *
key_of_any_program (const Side *side, const EmberModule *module)
{
  const char *target = ember_profile_get_property (side->profile, EMBER_PROPERTY_TARGET);

  return module->kind == EMBER_MODULE_FILE && strstr (module->name, ".so") == NULL &&
                 g_strcmp0 (target, "system") != 0
             ? g_strdup ("")
             : NULL;
}

static gboolean
is_unpaired (const Side *side, EmberModuleId id)
{
  return side->first[id] == id && side->partner[id] == EMBER_NONE;
}

static void
pair (Side *sides, EmberModuleId before, EmberModuleId after, gboolean guessed)
{
  sides[EMBER_BEFORE].partner[before] = after;
  sides[EMBER_AFTER].partner[after] = before;
  sides[EMBER_AFTER].guessed[after] = guessed != FALSE;
}

/* Takes @key. One that two modules have is of no use. */
static void
claim (GHashTable *modules, gpointer key, EmberModuleId id)
{
  gpointer other;
  gboolean shared =
      g_hash_table_lookup_extended (modules, key, NULL, &other) && GPOINTER_TO_UINT (other) != id;

  g_hash_table_insert (modules, key, shared ? AMBIGUOUS : GUINT_TO_POINTER (id));
}

static GHashTable *
index_by_key (const Side *side, Key *make_key)
{
  GHashTable *modules = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (EmberModuleId id = 0; id < side->profile->n_modules; id++) {
    char *key = is_unpaired (side, id) ? make_key (side, &side->profile->modules[id]) : NULL;
    if (key != NULL)
      claim (modules, key, id);
  }
  return modules;
}

typedef void Found (Side *sides, EmberModuleId before, EmberModuleId after, gpointer data);

static void
for_each_shared_key (Side *sides, GHashTable *before, GHashTable *after, Found *found,
                     gpointer data)
{
  GHashTableIter iter;
  gpointer key;
  gpointer in_before;
  gpointer in_after;

  g_hash_table_iter_init (&iter, before);
  while (g_hash_table_iter_next (&iter, &key, &in_before))
    if (in_before != AMBIGUOUS && g_hash_table_lookup_extended (after, key, NULL, &in_after) &&
        in_after != AMBIGUOUS)
      found (sides, GPOINTER_TO_UINT (in_before), GPOINTER_TO_UINT (in_after), data);
}

static void
pair_found (Side *sides, EmberModuleId before, EmberModuleId after, gpointer guessed)
{
  pair (sides, before, after, GPOINTER_TO_INT (guessed));
}

static void
pair_by_key (Side *sides, Key *make_key, gboolean guessed)
{
  g_autoptr (GHashTable) before = index_by_key (&sides[EMBER_BEFORE], make_key);
  g_autoptr (GHashTable) after = index_by_key (&sides[EMBER_AFTER], make_key);

  for_each_shared_key (sides, before, after, pair_found, GINT_TO_POINTER (guessed));
}

static gboolean
tells_programs_apart (const EmberFunction *function)
{
  static const char *const everywhere[] = { "main", "_start", "_init", "_fini", NULL };

  return (function->flags & EMBER_FUNCTION_UNNAMED) == 0 &&
         !g_strv_contains (everywhere, function->name) && strstr (function->name, "@plt") == NULL;
}

static GHashTable *
index_by_function (const Side *side, guint32 *n_functions)
{
  const EmberNames *names = side->profile->names;
  GHashTable *modules = g_hash_table_new (g_str_hash, g_str_equal);

  for (const EmberFunction *at = names->functions; at < names->functions + names->n_functions;
       at++) {
    EmberModuleId id = side->first[at->module];

    if (is_unpaired (side, id) && side->profile->modules[id].kind == EMBER_MODULE_FILE &&
        tells_programs_apart (at)) {
      claim (modules, (gpointer) at->name, id);
      n_functions[id]++;
    }
  }
  return modules;
}

typedef struct {
  EmberModuleId before;
  EmberModuleId after;
  guint32 n_shared;
} Overlap;

typedef struct {
  GArray *overlaps;
  EmberPairIndex index;
} Tally;

static void
count_overlap (Side *sides, EmberModuleId before, EmberModuleId after, gpointer data)
{
  Tally *tally = data;
  guint32 place = ember_pair_index_intern (&tally->index, before, after, tally->overlaps->len);

  if (place == tally->overlaps->len)
    g_array_append_vals (tally->overlaps, &(Overlap){ before, after, 0 }, 1);
  g_array_index (tally->overlaps, Overlap, place).n_shared++;
}

static int
compare_overlaps (gconstpointer a, gconstpointer b)
{
  return EMBER_COMPARE (((const Overlap *) b)->n_shared, ((const Overlap *) a)->n_shared);
}

/* Where half the functions of the smaller are in the other too. */
static void
pair_by_functions (Side *sides)
{
  g_autofree guint32 *n_before = g_new0 (guint32, sides[EMBER_BEFORE].profile->n_modules + 1);
  g_autofree guint32 *n_after = g_new0 (guint32, sides[EMBER_AFTER].profile->n_modules + 1);
  g_autoptr (GHashTable) before = index_by_function (&sides[EMBER_BEFORE], n_before);
  g_autoptr (GHashTable) after = index_by_function (&sides[EMBER_AFTER], n_after);
  g_autoptr (GArray) overlaps = g_array_new (FALSE, FALSE, sizeof (Overlap));
  Tally tally = { .overlaps = overlaps };

  for_each_shared_key (sides, before, after, count_overlap, &tally);
  ember_pair_index_clear (&tally.index);
  g_array_sort (overlaps, compare_overlaps);
  for (guint i = 0; i < overlaps->len; i++) {
    Overlap overlap = g_array_index (overlaps, Overlap, i);

    if (is_unpaired (&sides[EMBER_BEFORE], overlap.before) &&
        is_unpaired (&sides[EMBER_AFTER], overlap.after) &&
        2 * overlap.n_shared >= MIN (n_before[overlap.before], n_after[overlap.after]))
      pair (sides, overlap.before, overlap.after, TRUE);
  }
}

static Side
start_side (const EmberProfile *profile)
{
  gsize n = (gsize) profile->n_modules + 1;
  Side side = { profile, g_new0 (EmberModuleId, n), g_new0 (EmberModuleId, n), g_new0 (guint8, n) };
  g_auto (EmberPairIndex) index = { 0 };

  /* Names are interned, so their addresses stand for them. */
  for (EmberModuleId id = 0; id < profile->n_modules; id++) {
    side.first[id] = ember_pair_index_intern (&index, profile->modules[id].kind,
                                              (guintptr) profile->modules[id].name, id);
    side.partner[id] = EMBER_NONE;
  }
  return side;
}

static gboolean
is_same_build (const EmberProfile *profile_a, const EmberModule *a, const EmberProfile *profile_b,
               const EmberModule *b)
{
  const char *boot = ember_profile_get_property (profile_a, EMBER_PROPERTY_BOOT_ID);

  if (ember_module_get_origin (a) == EMBER_ORIGIN_NONE)
    return TRUE;
  if (a->kind == EMBER_MODULE_KERNEL)
    return boot != NULL &&
           g_strcmp0 (boot, ember_profile_get_property (profile_b, EMBER_PROPERTY_BOOT_ID)) == 0;
  if (a->build_id != NULL || b->build_id != NULL)
    return g_strcmp0 (a->build_id, b->build_id) == 0;
  return a->size != 0 && a->size == b->size && a->mtime_ns == b->mtime_ns;
}

/* The side after goes first, so that its names are the ones shown. */
static void
add_modules (EmberJoint *joint, const Side *sides, EmberSide which)
{
  const Side *side = &sides[which];
  EmberModuleId *joined = g_new0 (EmberModuleId, (gsize) side->profile->n_modules + 1);

  joint->sides[which].modules = joined;
  for (EmberModuleId id = 0; id < side->profile->n_modules; id++) {
    const EmberModule *module = &side->profile->modules[id];

    if (side->first[id] != id) {
      joined[id] = joined[side->first[id]];
    } else if (which == EMBER_BEFORE && side->partner[id] != EMBER_NONE) {
      joined[id] = joint->sides[EMBER_AFTER].modules[side->partner[id]];
    } else {
      EmberJointModule added = { { side->partner[id], side->partner[id] },
                                 TRUE,
                                 side->guessed[id] };

      added.of_side[which] = id;
      g_array_append_val (joint->modules, added);
      joined[id] = ember_profile_add_module (joint->profile, module);
    }

    EmberJointModule *whole = &g_array_index (joint->modules, EmberJointModule, joined[id]);
    whole->same_build &= is_same_build (side->profile, module, sides[EMBER_AFTER].profile,
                                        &joint->profile->modules[joined[id]]);
  }
}

void
ember_joint_match_modules (EmberJoint *joint)
{
  Side sides[] = { start_side (joint->sides[EMBER_BEFORE].profile),
                   start_side (joint->sides[EMBER_AFTER].profile) };

  pair_by_key (sides, key_by_name, FALSE);
  pair_by_key (sides, key_by_build, FALSE);
  pair_by_key (sides, key_without_version, FALSE);
  pair_by_functions (sides);
  pair_by_key (sides, key_of_any_program, TRUE);

  joint->modules = g_array_new (FALSE, FALSE, sizeof (EmberJointModule));
  add_modules (joint, sides, EMBER_AFTER);
  add_modules (joint, sides, EMBER_BEFORE);
  for (EmberSide side = 0; side < EMBER_N_SIDES; side++) {
    g_free (sides[side].first);
    g_free (sides[side].partner);
    g_free (sides[side].guessed);
  }
}
