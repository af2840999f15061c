/* Which function of one side is which of the other: those of one name in one joint module. Files
 * move, so they matter only where a side has that name twice. */
#include <string.h>

#include "analysis/compare/joint.h"
#include "analysis/rows.h"

#define MAX_PATH_PARTS 16

typedef struct {
  EmberFunction function; /* in joint terms, but for its file */
  const char *path;
  EmberSide side;
  EmberFunctionId id;
} Member;

static Member
make_member (const EmberJoint *joint, EmberSide side, EmberFunctionId id, GStringChunk *strings)
{
  const EmberProfile *profile = joint->sides[side].profile;
  const EmberFunction *own = &profile->names->functions[id];
  Member member = { *own, own->file != EMBER_NONE ? profile->names->files[own->file] : NULL, side,
                    id };
  EmberFunction *function = &member.function;
  g_autofree char *name = NULL;

  function->module = joint->sides[side].modules[own->module];
  if (g_str_equal (own->module_name, profile->modules[own->module].name))
    function->module_name = joint->profile->modules[function->module].name;
  if ((own->flags & EMBER_FUNCTION_UNNAMED) == 0)
    return member;

  if (ember_joint_module_pools_unnamed (ember_joint_get_module (joint, function->module)))
    name = g_strdup_printf ("[unnamed in %s]", function->module_name);
  else if (g_str_has_prefix (own->name, own->module_name))
    name = g_strconcat (function->module_name, own->name + strlen (own->module_name), NULL);
  if (name != NULL) {
    function->name = g_string_chunk_insert_const (strings, name);
    member.path = NULL;
  }
  return member;
}

static int
compare_members (gconstpointer a, gconstpointer b)
{
  const EmberFunction *function_a = &((const Member *) a)->function;
  const EmberFunction *function_b = &((const Member *) b)->function;
  int order = EMBER_COMPARE (function_a->module, function_b->module);

  if (order == 0)
    order = strcmp (function_a->name, function_b->name);
  return order != 0 ? order : strcmp (function_a->module_name, function_b->module_name);
}

/* The last @n_parts of a member's path. */
static const char *
get_tail (const Member *member, guint n_parts)
{
  if (n_parts == 0)
    return "";

  const char *tail = member->path + strlen (member->path);
  while (tail > member->path && (tail[-1] != '/' || --n_parts > 0))
    tail--;
  return tail;
}

static gboolean
tails_tell_apart (const Member *members, guint n, guint n_parts)
{
  g_autoptr (GHashTable) last_with_tail = g_hash_table_new (g_str_hash, g_str_equal);

  for (const Member *member = members; member < members + n; member++) {
    const char *tail = get_tail (member, n_parts);
    const Member *other = g_hash_table_lookup (last_with_tail, tail);

    if (other != NULL && other->side == member->side && !g_str_equal (other->path, member->path))
      return FALSE;
    g_hash_table_insert (last_with_tail, (gpointer) tail, (gpointer) member);
  }
  return TRUE;
}

/* The fewest that tell a side's namesakes apart. Where one has no file, none can. */
static guint
count_parts_needed (const Member *members, guint n)
{
  guint n_parts = 0;

  for (guint i = 0; i < n; i++)
    if (members[i].path == NULL)
      return 0;
  while (n_parts < MAX_PATH_PARTS && !tails_tell_apart (members, n, n_parts))
    n_parts++;
  return n_parts;
}

static void
join_namesakes (EmberJoint *joint, EmberNames *names, const Member *members, guint n)
{
  guint n_parts = count_parts_needed (members, n);
  g_autoptr (GHashTable) by_tail = g_hash_table_new (g_str_hash, g_str_equal);

  for (const Member *member = members; member < members + n; member++) {
    const char *tail = get_tail (member, n_parts);
    gpointer id;

    if (!g_hash_table_lookup_extended (by_tail, tail, NULL, &id)) {
      EmberFunction function = member->function;

      function.file =
          member->path != NULL ? ember_names_add_file (names, member->path) : EMBER_NONE;
      id = GUINT_TO_POINTER (ember_names_add_function (names, &function));
      g_hash_table_insert (by_tail, (gpointer) tail, id);
    }
    joint->sides[member->side].functions[member->id] = GPOINTER_TO_UINT (id);
  }
}

void
ember_joint_match_functions (EmberJoint *joint, EmberNames *names)
{
  g_autoptr (GArray) all = g_array_new (FALSE, FALSE, sizeof (Member));
  g_autoptr (GStringChunk) strings = g_string_chunk_new (4096);

  /* The sort is stable, so among namesakes the side after stays first and gives the file. */
  for (EmberSide side = EMBER_N_SIDES; side-- > 0;) {
    guint32 n_functions = joint->sides[side].profile->names->n_functions;

    joint->sides[side].functions = g_new0 (EmberFunctionId, n_functions);
    for (EmberFunctionId id = 0; id < n_functions; id++) {
      Member member = make_member (joint, side, id, strings);
      g_array_append_val (all, member);
    }
  }
  g_array_sort (all, compare_members);

  const Member *members = (gpointer) all->data;
  for (guint first = 0, end = 0; first < all->len; first = end) {
    while (end < all->len && compare_members (&members[first], &members[end]) == 0)
      end++;
    join_namesakes (joint, names, &members[first], end - first);
  }
}
