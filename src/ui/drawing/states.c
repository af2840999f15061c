#include "ui/drawing/states.h"

#include <glib/gi18n.h>

#include "ui/model/palette.h"

GdkRGBA
ember_state_get_color (EmberThreadState state)
{
  const EmberPalette *palette = ember_palette_get ();

  switch (state) {
  case EMBER_STATE_RUNNING:
    return palette->running;
  case EMBER_STATE_FILTERED:
    return ember_color_fade (palette->running, EMBER_FILTERED_ALPHA);
  case EMBER_STATE_RUNNABLE:
    return palette->runnable;
  case EMBER_STATE_LOCK:
    return palette->lock;
  case EMBER_STATE_DISK:
    return palette->disk;
  case EMBER_STATE_POLL:
    return palette->poll;
  case EMBER_STATE_OTHERS:
    return palette->others;
  case EMBER_STATE_SLEEP:
    return palette->sleep;
  default:
    return palette->waiting;
  }
}

const char *
ember_state_get_title (EmberThreadState state)
{
  static const char *const titles[EMBER_N_STATES] = {
    [EMBER_STATE_RUNNING] = N_ ("Running"),
    [EMBER_STATE_FILTERED] = N_ ("Running"),
    [EMBER_STATE_RUNNABLE] = N_ ("Runnable"),
    [EMBER_STATE_WAITING] = N_ ("Waiting"),
    [EMBER_STATE_LOCK] = N_ ("Lock"),
    [EMBER_STATE_DISK] = N_ ("Disk"),
    [EMBER_STATE_POLL] = N_ ("Poll, pipe or network"),
    [EMBER_STATE_OTHERS] = N_ ("Condition or join"),
    [EMBER_STATE_SLEEP] = N_ ("Sleep"),
  };

  return _ (titles[state]);
}

double
ember_state_get_height (EmberThreadState state, double lane_height)
{
  return state <= EMBER_STATE_FILTERED ? lane_height : ember_state_is_stall (state) ? 3 : 2;
}

void
ember_state_paint_key (GtkSnapshot *snapshot, EmberThreadState state, EmberRect rect)
{
  GdkRGBA color = ember_state_get_color (state);
  double height = ember_state_get_height (state, rect.height);

  if (ember_state_is_stall (state))
    ember_paint_fill (snapshot, rect, 0, ember_color_fade (color, EMBER_STALL_TINT));
  ember_paint_fill (
      snapshot, (EmberRect){ rect.x, rect.y + rect.height - height, rect.width, height }, 0, color);
}
