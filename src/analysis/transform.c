#include "analysis/transform.h"

#include <glib/gi18n.h>
#include <string.h>

#include "analysis/functions.h"

EmberTransform
ember_transform_for_function (EmberTransformKind kind, const EmberFunction *function)
{
  switch (kind) {
  case EMBER_TRANSFORM_FOLD_RECURSION:
  case EMBER_TRANSFORM_OWN_CODE:
    return (EmberTransform){ .kind = kind };
  case EMBER_TRANSFORM_COLLAPSE:
    return (EmberTransform){ .kind = kind, .module = function->module_name };
  default:
    return (EmberTransform){ kind, function->name, function->module_name };
  }
}

gboolean
ember_transform_equal (const EmberTransform *a, const EmberTransform *b)
{
  return a->kind == b->kind && g_strcmp0 (a->function, b->function) == 0 &&
         g_strcmp0 (a->module, b->module) == 0;
}

char *
ember_transform_get_label (const EmberTransform *transform)
{
  switch (transform->kind) {
  case EMBER_TRANSFORM_FOCUS:
    return g_strdup_printf (_ ("Focus: %s"), transform->function);
  case EMBER_TRANSFORM_MERGE:
    return g_strdup_printf (_ ("Merged: %s"), transform->function);
  case EMBER_TRANSFORM_DROP:
    return g_strdup_printf (_ ("Dropped: %s"), transform->function);
  case EMBER_TRANSFORM_COLLAPSE:
    return g_strdup_printf (_ ("Collapsed: %s"), transform->module);
  case EMBER_TRANSFORM_FOLD_RECURSION:
    return g_strdup (_ ("Recursion folded"));
  default:
    return g_strdup (_ ("Own code only"));
  }
}

const char *
ember_transform_kind_get_description (EmberTransformKind kind)
{
  switch (kind) {
  case EMBER_TRANSFORM_FOCUS:
    return _ ("Shows only this function and what it calls.");
  case EMBER_TRANSFORM_MERGE:
    return _ ("Hides this function, and counts its own cost in its callers.");
  case EMBER_TRANSFORM_DROP:
    return _ ("Leaves out every sample that has this function on its stack.");
  case EMBER_TRANSFORM_COLLAPSE:
    return _ ("Counts calls within this library in the function that entered it.");
  case EMBER_TRANSFORM_FOLD_RECURSION:
    return _ ("Counts a recursive call in the outermost call of that function.");
  default:
    return _ ("Counts libraries and the kernel in the code that called them.");
  }
}

/* Templates and generics are compiled into the program, but their source gives them away. */
static gboolean
is_library_source (const char *path)
{
  return g_str_has_prefix (path, "/usr/include/") || g_str_has_prefix (path, "/rustc/") ||
         strstr (path, "/include/c++/") != NULL || strstr (path, "/lib/gcc/") != NULL ||
         strstr (path, "/.cargo/registry/") != NULL || strstr (path, "/go/pkg/mod/") != NULL;
}

static gboolean
is_own (const EmberProfile *profile, const EmberFunction *function)
{
  EmberOrigin origin = ember_module_get_origin (&profile->modules[function->module]);

  return (origin == EMBER_ORIGIN_OWN || origin == EMBER_ORIGIN_JIT) &&
         (function->file == EMBER_NONE ||
          !is_library_source (profile->names->files[function->file]));
}

static gboolean
is_target (const EmberTransform *transform, const EmberProfile *profile,
           const EmberFunction *function)
{
  switch (transform->kind) {
  case EMBER_TRANSFORM_FOLD_RECURSION:
    return TRUE;
  case EMBER_TRANSFORM_OWN_CODE:
    return !is_own (profile, function);
  case EMBER_TRANSFORM_COLLAPSE: /* "[kernel]" takes in the kernel's modules */
    return g_strcmp0 (function->module_name, transform->module) == 0 ||
           g_strcmp0 (profile->modules[function->module].name, transform->module) == 0;
  default:
    return g_strcmp0 (function->name, transform->function) == 0 &&
           g_strcmp0 (function->module_name, transform->module) == 0;
  }
}

guint8 *
ember_transform_find_targets (const EmberTransform *transform, const EmberProfile *profile)
{
  const EmberNames *names = profile->names;

  if (transform->function != NULL && transform->module == NULL) {
    g_autoptr (GArray) found = ember_find_functions (names, transform->function);
    return ember_id_set_to_flags (&(EmberIdSet){ (gpointer) found->data, found->len },
                                  names->n_functions);
  }

  guint8 *targets = g_new0 (guint8, MAX (names->n_functions, 1));
  for (EmberFunctionId id = 0; id < names->n_functions; id++)
    targets[id] = is_target (transform, profile, &names->functions[id]) != FALSE;
  return targets;
}
