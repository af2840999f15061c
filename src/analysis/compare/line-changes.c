#include "analysis/compare/line-changes.h"

#include <glib/gi18n.h>
#include <string.h>

#include "analysis/breakdown.h"
#include "analysis/compare/align.h"
#include "analysis/compare/noise.h"
#include "profile/pair-index.h"

/* Beyond the last sampled line, so that an edit there still has unchanged lines around it. */
#define MARGIN_LINES 200

typedef struct {
  const char *path; /* of the joint names, so its address stands for it */
  guint32 line;
  EmberEvidence self;
  EmberEvidence total;
  guint32 partner; /* a place on the other side, or EMBER_NONE */
} Line;

typedef struct {
  const EmberProfile *profile;
  Line *lines;
  guint n_lines;
  EmberPairIndex index; /* (line, path) */
  const char *path;     /* where the function is declared, or NULL */
  guint32 first_line;
} Side;

static guint32
find_line (const Side *side, const char *path, guint32 line)
{
  return side->n_lines > 0
             ? ember_pair_index_probe (&side->index, line, (guintptr) path)->id_plus_one - 1
             : EMBER_NONE;
}

static const char *
get_path (const EmberNames *names, EmberFileId file)
{
  return file != EMBER_NONE ? names->files[file] : NULL;
}

static void
read_side (Side *side, const EmberComparison *comparison, EmberSide which, EmberFunctionId function)
{
  const EmberNames *names = comparison->both->profile->names;
  const EmberIdSet set = { &function, 1 };
  g_autoptr (GArray) weights = ember_breakdown_by_line (comparison->sides[which], &set);
  g_autoptr (GArray) squares =
      ember_breakdown_by_line (ember_comparison_get_squares (comparison, which), &set);
  EmberFunctionId own = ember_comparer_split_function (comparison->comparer, which, function);

  *side = (Side){ .profile = ember_comparer_get_profile (comparison->comparer, which),
                  .lines = g_new0 (Line, weights->len + 1),
                  .n_lines = weights->len };
  if (own != EMBER_NONE) {
    side->path = get_path (side->profile->names, side->profile->names->functions[own].file);
    side->first_line = side->profile->names->functions[own].line;
  }
  for (guint i = 0; i < weights->len; i++) {
    const EmberLineRow *row = &g_array_index (weights, EmberLineRow, i);
    const char *path = get_path (names, row->file);

    side->lines[i] = (Line){ path, row->line, { row->self, 0 }, { row->total, 0 }, EMBER_NONE };
    ember_pair_index_intern (&side->index, row->line, (guintptr) path, i);
  }
  for (guint i = 0; i < squares->len; i++) {
    const EmberLineRow *row = &g_array_index (squares, EmberLineRow, i);
    Line *line = &side->lines[find_line (side, get_path (names, row->file), row->line)];

    line->self.squares = row->self;
    line->total.squares = row->total;
  }
}

static const char *
get_base_name (const char *path)
{
  const char *slash = strrchr (path, '/');

  return slash != NULL ? slash + 1 : path;
}

/* What @path has become among the sampled lines after, or NULL. */
static const char *
find_new_path (const Side *before, const Side *after, const char *path)
{
  const char *namesake = NULL;

  for (const Line *line = after->lines; line < after->lines + after->n_lines; line++) {
    if (line->path == NULL)
      continue;
    if (g_strcmp0 (path, before->path) == 0 && after->path != NULL
            ? g_str_equal (line->path, after->path)
            : line->path == path)
      return line->path;
    if (g_str_equal (get_base_name (line->path), get_base_name (path)))
      namesake = line->path;
  }
  return namesake;
}

/* From the function's first line, where it is in @path, to the last that was sampled. */
static EmberLineSpan
find_span (const Side *side, const char *path, guint32 *first_line)
{
  *first_line = g_strcmp0 (path, side->path) == 0 ? side->first_line : 0;

  guint32 first = *first_line > 0 ? *first_line : G_MAXUINT32;
  guint32 last = *first_line;
  for (const Line *line = side->lines; line < side->lines + side->n_lines; line++) {
    if (line->path == path) {
      first = MIN (first, line->line);
      last = MAX (last, line->line);
    }
  }
  if (*first_line == 0)
    first -= MIN (first - 1, MARGIN_LINES);
  return (EmberLineSpan){ ember_embedded_find_source (side->profile->embedded, path), first,
                          last - first + 1 };
}

/* A text that is not what was compiled would pair the wrong lines. */
static gboolean
has_text (const Side *side, const char *path, const EmberSource *source)
{
  gsize length;

  if (source == NULL || (source->flags & (EMBER_SOURCE_NEWER | EMBER_SOURCE_DIFFERS)) != 0)
    return FALSE;
  for (const Line *line = side->lines; line < side->lines + side->n_lines; line++)
    if (line->path == path && ember_source_get_line (source, line->line, &length) != NULL)
      return TRUE;
  return FALSE;
}

static void
pair (Side *before, guint32 old, Side *after, guint32 new)
{
  if (old != EMBER_NONE && new != EMBER_NONE && after->lines[new].partner == EMBER_NONE) {
    before->lines[old].partner = new;
    after->lines[new].partner = old;
  }
}

/* Returns whether that was by their text. */
static gboolean
pair_lines_of_file (Side *before, const char *old_path, Side *after, const char *new_path)
{
  guint32 old_first;
  guint32 new_first;
  EmberLineSpan old = find_span (before, old_path, &old_first);
  EmberLineSpan new = find_span (after, new_path, &new_first);
  guint32 n_lines = MAX (old.n_lines, new.n_lines);
  g_autofree guint32 *numbers = NULL;

  if (n_lines <= EMBER_MAX_ALIGNED_LINES - MARGIN_LINES &&
      has_text (before, old_path, old.source) && has_text (after, new_path, new.source)) {
    old.n_lines = new.n_lines = n_lines + MARGIN_LINES;
    numbers = ember_align_lines (old, new);
  }

  guint32 shift = old_first > 0 && new_first > 0 ? new_first - old_first : 0;
  for (guint i = 0; i < before->n_lines; i++) {
    guint32 line = before->lines[i].line;

    if (before->lines[i].path == old_path)
      pair (
          before, i, after,
          find_line (after, new_path, numbers != NULL ? numbers[line - old.first] : line + shift));
  }
  return numbers != NULL;
}

/* Returns whether all that were paired were so by their text. */
static gboolean
pair_lines (Side *before, Side *after)
{
  g_autoptr (GHashTable) done = g_hash_table_new (NULL, NULL);
  gboolean by_text = TRUE;

  pair (before, find_line (before, NULL, 0), after, find_line (after, NULL, 0));
  for (guint i = 0; i < before->n_lines; i++) {
    const char *path = before->lines[i].path;
    const char *new_path = path != NULL && g_hash_table_add (done, (gpointer) path)
                               ? find_new_path (before, after, path)
                               : NULL;

    if (new_path != NULL)
      by_text &= pair_lines_of_file (before, path, after, new_path);
  }
  return by_text;
}

static EmberLinePlace
make_place (const Side *side, const Line *line)
{
  EmberLinePlace place = { line->path, line->line, NULL };
  const EmberSource *source =
      line->path != NULL ? ember_embedded_find_source (side->profile->embedded, line->path) : NULL;
  gsize length = 0;
  const char *text = source != NULL ? ember_source_get_line (source, line->line, &length) : NULL;

  if (text != NULL)
    place.text = g_strstrip (g_utf8_make_valid (text, (gssize) length));
  return place;
}

static int
compare_changes (gconstpointer a, gconstpointer b)
{
  return ember_change_compare (((const EmberLineChange *) a)->total,
                               ((const EmberLineChange *) b)->total);
}

static GArray *
judge_lines (const EmberJoint *joint, const Side *before, const Side *after)
{
  static const Line absent = { 0 };
  GArray *changes = g_array_new (FALSE, FALSE, sizeof (EmberLineChange));
  guint64 n_tests = (guint64) EMBER_TESTS_PER_ROW * after->n_lines;

  for (guint i = 0; i < before->n_lines; i++)
    n_tests += before->lines[i].partner == EMBER_NONE ? EMBER_TESTS_PER_ROW : 0;

  for (guint i = 0; i < before->n_lines + after->n_lines; i++) {
    const Line *old = i < before->n_lines ? &before->lines[i] : &absent;
    const Line *new = i < before->n_lines ? &absent : &after->lines[i - before->n_lines];

    if (old == &absent && new->partner != EMBER_NONE)
      continue;
    if (old != &absent && old->partner != EMBER_NONE)
      new = &after->lines[old->partner];

    EmberLineChange change = { { make_place (before, old), make_place (after, new) },
                               ember_judge_change (joint, old->self, new->self, n_tests),
                               ember_judge_change (joint, old->total, new->total, n_tests) };
    g_array_append_val (changes, change);
  }
  g_array_sort (changes, compare_changes);
  return changes;
}

EmberLineChanges *
ember_line_changes_new (EmberComparison *comparison, EmberFunctionId function)
{
  EmberLineChanges *changes = g_atomic_rc_box_new0 (EmberLineChanges);
  Side sides[EMBER_N_SIDES];

  changes->comparison = ember_comparison_ref (comparison);
  for (EmberSide side = 0; side < EMBER_N_SIDES; side++)
    read_side (&sides[side], comparison, side, function);

  EmberModuleId module = comparison->both->profile->names->functions[function].module;
  if (!pair_lines (&sides[EMBER_BEFORE], &sides[EMBER_AFTER]) &&
      !ember_joint_get_module (&comparison->comparer->joint, module)->same_build)
    changes->caveat =
        _ ("Without the source of both sides, lines are paired by their distance from "
           "the function’s first line, which an edit within the function upsets.");

  GArray *lines =
      judge_lines (&comparison->comparer->joint, &sides[EMBER_BEFORE], &sides[EMBER_AFTER]);
  changes->n_lines = lines->len;
  changes->lines = (gpointer) g_array_free (lines, FALSE);
  for (EmberSide side = 0; side < EMBER_N_SIDES; side++) {
    g_free (sides[side].lines);
    ember_pair_index_clear (&sides[side].index);
  }
  return changes;
}

EmberLineChanges *
ember_line_changes_ref (EmberLineChanges *changes)
{
  return g_atomic_rc_box_acquire (changes);
}

static void
changes_clear (gpointer data)
{
  EmberLineChanges *changes = data;

  for (guint i = 0; i < changes->n_lines; i++)
    for (EmberSide side = 0; side < EMBER_N_SIDES; side++)
      g_free (changes->lines[i].places[side].text);
  g_free (changes->lines);
  ember_comparison_unref (changes->comparison);
}

void
ember_line_changes_unref (EmberLineChanges *changes)
{
  g_atomic_rc_box_release_full (changes, changes_clear);
}
