/* Drops records that come twice. Private to this module.
 *
 * A thread that starts while its process is being attached inherits its parent's events, and may
 * then be found in /proc and get its own as well. On each CPU, the first event heard from wins. */
#pragma once

#include "perf/record.h"

typedef struct _EmberEchoes EmberEchoes;

/* The events of samples are numbered below @n_events. */
EmberEchoes *ember_echoes_new (guint n_events);
void ember_echoes_free (EmberEchoes *echoes);

/* Records must come in order of time. */
gboolean ember_echoes_is_echo (EmberEchoes *echoes, const EmberPerfRecord *record);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberEchoes, ember_echoes_free)
