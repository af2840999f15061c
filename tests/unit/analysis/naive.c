#include "naive.h"

gboolean
is_truncated (const EmberProfile *profile, const EmberLocation *frame)
{
  return g_str_equal (profile->names->functions[frame->function].name, "[truncated]");
}

static gboolean
is_meant (const EmberProfile *profile, const EmberTransform *transform, const EmberLocation *frame)
{
  const EmberFunction *function = &profile->names->functions[frame->function];

  if (transform->kind == EMBER_TRANSFORM_OWN_CODE)
    return !g_str_equal (function->module_name, "app");
  return (transform->function == NULL || g_str_equal (function->name, transform->function)) &&
         (transform->module == NULL || g_str_equal (function->module_name, transform->module));
}

static gboolean
apply (Sample *sample, const EmberProfile *profile, const EmberTransform *transform)
{
  EmberLocation kept[MAX_FRAMES]; /* the root first */
  guint n_kept = 0;
  gboolean seen = FALSE;
  gboolean caller_meant = FALSE;

  for (guint i = sample->n_frames; i-- > 0;) {
    const EmberLocation *frame = &sample->frames[i];
    gboolean meant = is_meant (profile, transform, frame);
    gboolean stays = TRUE;

    seen |= meant;
    if (transform->kind == EMBER_TRANSFORM_FOCUS) {
      stays = seen;
    } else if (transform->kind == EMBER_TRANSFORM_COLLAPSE) {
      stays = !meant || !caller_meant;
    } else if (transform->kind == EMBER_TRANSFORM_FOLD_RECURSION) {
      for (guint j = 0; j < n_kept; j++)
        if (kept[j].function == frame->function)
          n_kept = j;
    } else if (transform->kind != EMBER_TRANSFORM_DROP) {
      stays = !meant;
    }
    if (stays || is_truncated (profile, frame))
      kept[n_kept++] = *frame;
    caller_meant = meant;
  }
  if (n_kept == 0)
    kept[n_kept++] = sample->frames[sample->n_frames - 1];

  for (sample->n_frames = 0; n_kept > 0;)
    sample->frames[sample->n_frames++] = kept[--n_kept];
  return transform->kind != (seen ? EMBER_TRANSFORM_DROP : EMBER_TRANSFORM_FOCUS);
}

gboolean
transform_naively (Sample *sample, const EmberProfile *profile, const EmberQuery *query)
{
  for (guint i = 0; i < query->n_transforms; i++)
    if (!apply (sample, profile, &query->transforms[i]))
      return FALSE;
  return TRUE;
}
