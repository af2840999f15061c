#include "symbols/dwarf-spelling.h"

#include <dwarf.h>
#include <string.h>

#include "symbols/demangle.h"

/* Bounds that no real program meets, for entries that refer to each other in a circle. */
#define MAX_LINKS 64
#define MAX_NESTING 8
#define MAX_LENGTH 16384

struct _EmberSpeller {
  GHashTable *children; /* entries have no link to their parent, so it is found from above */
  GString *text;
  guint nesting;
};

static void spell_type (EmberSpeller *self, Dwarf_Die *owner, gboolean is_parameter);
static void spell_function (EmberSpeller *self, Dwarf_Die *function, gboolean overloadable);

const char *
ember_die_get_string (Dwarf_Die *die, guint name)
{
  Dwarf_Attribute attribute;

  /* Its own first: to integrate on a skeleton unit would open the .dwo file. */
  if (dwarf_attr (die, name, &attribute) != NULL)
    return dwarf_formstring (&attribute);

  int tag = dwarf_tag (die);
  if (tag == DW_TAG_compile_unit || tag == DW_TAG_skeleton_unit)
    return NULL;
  return dwarf_formstring (dwarf_attr_integrate (die, name, &attribute));
}

const char *
ember_die_get_linkage_name (Dwarf_Die *die)
{
  const char *name = ember_die_get_string (die, DW_AT_linkage_name);

  return name != NULL ? name : ember_die_get_string (die, DW_AT_MIPS_linkage_name);
}

guint32
ember_die_get_number (Dwarf_Die *die, guint name)
{
  Dwarf_Attribute attribute;
  Dwarf_Word number;

  if (dwarf_formudata (dwarf_attr_integrate (die, name, &attribute), &number) != 0)
    return 0;
  return number <= G_MAXINT32 ? (guint32) number : 0;
}

Dwarf_Die
ember_die_follow (Dwarf_Die die, guint name)
{
  Dwarf_Attribute attribute;
  Dwarf_Die next;

  for (guint i = 0; i < MAX_LINKS && dwarf_formref_die (dwarf_attr (&die, name, &attribute), &next);
       i++)
    die = next;
  return die;
}

static gboolean
get_type (Dwarf_Die *owner, Dwarf_Die *type)
{
  Dwarf_Attribute attribute;

  if (dwarf_formref_die (dwarf_attr_integrate (owner, DW_AT_type, &attribute), type) == NULL)
    return FALSE;
  *type = ember_die_follow (*type, DW_AT_signature);
  return TRUE;
}

EmberSpeller *
ember_speller_new (void)
{
  EmberSpeller *self = g_new0 (EmberSpeller, 1);

  self->children = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_array_unref);
  return self;
}

void
ember_speller_free (EmberSpeller *self)
{
  g_hash_table_unref (self->children);
  g_free (self);
}

static GArray *
get_children (EmberSpeller *self, Dwarf_Die *parent)
{
  GArray *children = g_hash_table_lookup (self->children, parent->addr);
  Dwarf_Die child;

  if (children == NULL) {
    children = g_array_new (FALSE, FALSE, sizeof (Dwarf_Die));
    for (int end = dwarf_child (parent, &child); end == 0; end = dwarf_siblingof (&child, &child))
      g_array_append_val (children, child);
    g_hash_table_insert (self->children, parent->addr, children);
  }
  return children;
}

gboolean
ember_speller_find_scope (EmberSpeller *self, Dwarf_Die *die, Dwarf_Die *scope)
{
  Dwarf_Die target =
      ember_die_follow (ember_die_follow (*die, DW_AT_abstract_origin), DW_AT_specification);
  Dwarf_Die above;
  gboolean found = FALSE;

  if (dwarf_diecu (&target, &above, NULL, NULL) == NULL)
    return FALSE;
  for (guint depth = 0; depth < MAX_LINKS; depth++) {
    GArray *children = get_children (self, &above);
    guint low = 0, high = children->len;

    while (low < high) {
      guint middle = low + (high - low) / 2;

      if (g_array_index (children, Dwarf_Die, middle).addr <= target.addr)
        low = middle + 1;
      else
        high = middle;
    }
    if (low == 0 || g_array_index (children, Dwarf_Die, low - 1).addr == target.addr)
      break;

    above = g_array_index (children, Dwarf_Die, low - 1);
    if (dwarf_tag (&above) != DW_TAG_lexical_block) {
      *scope = above;
      found = TRUE;
    }
  }
  return found;
}

static gboolean
enter (EmberSpeller *self)
{
  if (self->nesting >= MAX_NESTING || self->text->len > MAX_LENGTH)
    return FALSE;
  self->nesting++;
  return TRUE;
}

/* Demanglers number the lambdas of a function, which DWARF does not; a place tells them apart. */
static void
spell_unnamed_type (EmberSpeller *self, Dwarf_Die *type)
{
  GArray *members = get_children (self, type);
  Dwarf_Die *placed = type;
  const char *kind = "unnamed type";

  for (guint i = 0; i < members->len; i++) {
    Dwarf_Die *member = &g_array_index (members, Dwarf_Die, i);
    const char *name = ember_die_get_string (member, DW_AT_name);

    if (name != NULL && g_str_has_prefix (name, "operator()")) {
      kind = "lambda";
      if (!dwarf_hasattr (type, DW_AT_decl_line))
        placed = member;
    }
  }

  guint32 line = ember_die_get_number (placed, DW_AT_decl_line);
  if (line > 0)
    g_string_append_printf (self->text, "{%s at line %u}", kind, line);
  else
    g_string_append_printf (self->text, "{%s}", kind);
}

/* NOLINTBEGIN(misc-no-recursion): each cycle passes enter(), which allows MAX_NESTING levels */
static void
spell_qualified (EmberSpeller *self, Dwarf_Die *die)
{
  Dwarf_Die path[MAX_LINKS] = { *die };
  guint n = 1;

  /* A function spells its own scopes. */
  while (n < MAX_LINKS && (n == 1 || dwarf_tag (&path[n - 1]) != DW_TAG_subprogram) &&
         ember_speller_find_scope (self, &path[n - 1], &path[n]))
    n++;

  while (n-- > 0) {
    Dwarf_Die part = ember_die_follow (path[n], DW_AT_signature);
    const char *name = ember_die_get_string (&part, DW_AT_name);

    if (n > 0 && dwarf_tag (&part) == DW_TAG_subprogram)
      spell_function (self, &part, TRUE);
    else if (name != NULL)
      g_string_append (self->text, name);
    else if (dwarf_tag (&part) == DW_TAG_namespace)
      g_string_append (self->text, "(anonymous namespace)");
    else
      spell_unnamed_type (self, &part);
    if (n > 0)
      g_string_append (self->text, "::");
  }
}

static gboolean
points_to_const (Dwarf_Die *this)
{
  Dwarf_Die pointer, target;

  return get_type (this, &pointer) && dwarf_peel_type (&pointer, &pointer) == 0 &&
         get_type (&pointer, &target) && dwarf_tag (&target) == DW_TAG_const_type;
}

static void
spell_parameter (EmberSpeller *self, Dwarf_Die *parameter, gsize list_start)
{
  if (self->text->len > list_start)
    g_string_append (self->text, ", ");
  if (dwarf_tag (parameter) == DW_TAG_unspecified_parameters)
    g_string_append (self->text, "...");
  else
    spell_type (self, parameter, TRUE);
}

static void
spell_parameters (EmberSpeller *self, Dwarf_Die *function)
{
  GArray *children = get_children (self, function);
  gsize start = g_string_append_c (self->text, '(')->len;
  gboolean is_const = FALSE;

  for (guint i = 0; i < children->len; i++) {
    Dwarf_Die *child = &g_array_index (children, Dwarf_Die, i);
    int tag = dwarf_tag (child);

    if (tag == DW_TAG_GNU_formal_parameter_pack) {
      GArray *pack = get_children (self, child);
      for (guint k = 0; k < pack->len; k++)
        spell_parameter (self, &g_array_index (pack, Dwarf_Die, k), start);
    } else if (tag == DW_TAG_formal_parameter &&
               dwarf_hasattr_integrate (child, DW_AT_artificial)) {
      is_const |= points_to_const (child);
    } else if (tag == DW_TAG_formal_parameter || tag == DW_TAG_unspecified_parameters) {
      spell_parameter (self, child, start);
    }
  }
  g_string_append (self->text, is_const ? ") const" : ")");
}

static const char *
get_modifier (int tag)
{
  switch (tag) {
  case DW_TAG_pointer_type:
    return "*";
  case DW_TAG_reference_type:
    return "&";
  case DW_TAG_rvalue_reference_type:
    return "&&";
  case DW_TAG_const_type:
    return " const";
  case DW_TAG_volatile_type:
    return " volatile";
  case DW_TAG_array_type:
    return "[]";
  case DW_TAG_ptr_to_member_type:
    return "::*";
  case DW_TAG_restrict_type:
  case DW_TAG_typedef:
    return "";
  default:
    return NULL;
  }
}

/* The type of @owner, with typedefs resolved, and modifiers after what they modify. */
static void
spell_type (EmberSpeller *self, Dwarf_Die *owner, gboolean is_parameter)
{
  g_autoptr (GString) modifiers = g_string_new (NULL);
  Dwarf_Die type = *owner, previous = *owner;
  gboolean is_void = FALSE;

  if (!enter (self))
    return;
  for (guint i = 0; i < MAX_LINKS; i++) {
    previous = type;
    is_void = !get_type (&previous, &type);

    const char *modifier = is_void ? NULL : get_modifier (dwarf_tag (&type));
    if (modifier == NULL)
      break;
    /* A parameter's own constness is no part of the function's type. */
    if (!is_parameter || modifiers->len > 0 || modifier[0] != ' ')
      g_string_prepend (modifiers, modifier);
  }

  if (is_void) {
    g_string_append (self->text, "void");
  } else if (dwarf_tag (&type) == DW_TAG_subroutine_type) {
    spell_type (self, &type, FALSE);
    g_string_append_printf (self->text, " (%s)", modifiers->str);
    g_string_truncate (modifiers, 0);
    spell_parameters (self, &type);
  } else {
    gboolean named_by_typedef =
        dwarf_tag (&previous) == DW_TAG_typedef && ember_die_get_string (&type, DW_AT_name) == NULL;
    spell_qualified (self, named_by_typedef ? &previous : &type);
  }
  g_string_append (self->text, modifiers->str);
  self->nesting--;
}

/* With -g1 or -gline-tables-only, a function only seems to have no parameters. */
static gboolean
has_types (EmberSpeller *self, Dwarf_Die *function)
{
  Dwarf_Die unit;

  if (dwarf_hasattr_integrate (function, DW_AT_type))
    return TRUE;
  if (dwarf_diecu (function, &unit, NULL, NULL) == NULL)
    return FALSE;

  GArray *children = get_children (self, &unit);
  for (guint i = 0; i < children->len; i++) {
    int tag = dwarf_tag (&g_array_index (children, Dwarf_Die, i));

    if (tag == DW_TAG_base_type || tag == DW_TAG_pointer_type || tag == DW_TAG_imported_unit)
      return TRUE;
  }
  return FALSE;
}

static void
spell_function (EmberSpeller *self, Dwarf_Die *function, gboolean overloadable)
{
  const char *linkage_name = ember_die_get_linkage_name (function);
  Dwarf_Die scope;

  if (linkage_name != NULL) {
    g_autofree char *name = ember_demangle (linkage_name);
    g_string_append (self->text, name);
  } else if (enter (self)) {
    gboolean is_extern_c = dwarf_hasattr_integrate (function, DW_AT_external) &&
                           !ember_speller_find_scope (self, function, &scope);

    spell_qualified (self, function);
    if (overloadable && !is_extern_c && has_types (self, function))
      spell_parameters (self, function);
    self->nesting--;
  }
}
/* NOLINTEND(misc-no-recursion) */

char *
ember_speller_spell (EmberSpeller *self, Dwarf_Die *function, gboolean overloadable)
{
  /* GCC's words for the integer types, and the demangler's. */
  static const char *const spellings[][2] = {
    { "long long unsigned int", "unsigned long long" },
    { "long unsigned int", "unsigned long" },
    { "short unsigned int", "unsigned short" },
    { "__int128 unsigned", "unsigned __int128" },
    { "long int", "long" },
    { "short int", "short" },
  };

  self->text = g_string_new (NULL);
  spell_function (self, function, overloadable);
  for (gsize i = 0; i < G_N_ELEMENTS (spellings); i++)
    g_string_replace (self->text, spellings[i][0], spellings[i][1], 0);
  return g_string_free (g_steal_pointer (&self->text), FALSE);
}
