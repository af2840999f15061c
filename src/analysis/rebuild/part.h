/* Copies what passes a query from one profile into a builder. Private to this folder.
 *
 * Stacks, names, modules, threads and processes are copied when something that is kept first refers
 * to them, so nothing else can get through. Tables "by" an old id hold the new one plus 1, or 0. */
#pragma once

#include "analysis/call-paths.h"
#include "analysis/rebuild/builder.h"

typedef struct {
  const EmberNames *from;
  EmberNames *to;
  guint32 *functions;
  guint32 *files;
} EmberNameMap;

typedef struct {
  EmberBuilder *builder;
  const EmberProfile *from;
  const EmberQuery *query;
  GCancellable *cancellable;
  gint64 start_ns; /* the range, within the old profile */
  gint64 end_ns;
  gint64 shift_ns; /* from an old time to a new one */

  guint32 *modules;
  guint32 *processes;
  guint32 *threads;
  guint32 *outsiders;
  guint8 *thread_passes;
  guint8 *process_passes;

  EmberCallPaths paths;
  EmberNameMap names;
  guint32 *stack_of_path;
  guint32 *whole_frames;
  guint8 *frame_is_used;
  EmberFrameId *frame_of_location;
  GArray *pending; /* EmberNodeIds */
  GArray *chain;   /* EmberLocations */
} EmberPart;

/* Where the weights of a new series come from. */
typedef struct {
  EmberSeriesId from;
  EmberSeriesId to;
  guint columns[EMBER_MAX_WEIGHTS]; /* by new column: the old one */
} EmberSeriesMap;

/* part.c */

/* The start of the range goes to @at_ns. Returns FALSE when cancelled, but needs clearing. */
gboolean ember_part_init (EmberPart *part, EmberBuilder *builder, const EmberProfile *from,
                          const EmberQuery *query, gint64 at_ns, GCancellable *cancellable);
void ember_part_clear (EmberPart *part);

gboolean ember_part_filters_tasks (const EmberPart *part);
gboolean ember_part_has_cpu (const EmberPart *part, EmberCpu cpu);
/* The new time that is nearest to the old @time_ns. */
gint64 ember_part_map_time (const EmberPart *part, gint64 time_ns);
EmberProcessId ember_part_copy_process (EmberPart *part, EmberProcessId process);
EmberThreadId ember_part_copy_thread (EmberPart *part, EmberThreadId thread);

/* The samples, and then all else that goes with them. Returns FALSE when cancelled. */
gboolean ember_part_copy (EmberPart *part, const EmberSeriesMap *series, guint n_series);

/* part-stacks.c */

void ember_name_map_init (EmberNameMap *map, const EmberNames *from, EmberNames *to);
void ember_name_map_clear (EmberNameMap *map);
EmberModuleId ember_part_copy_module (EmberPart *part, EmberModuleId module);
EmberFunctionId ember_part_copy_function (EmberPart *part, EmberNameMap *map, EmberFunctionId id);
/* Adds the copy to part->chain. */
void ember_part_copy_location (EmberPart *part, EmberNameMap *map, const EmberLocation *location);
/* EMBER_NONE where a transform leaves it out. */
EmberStackId ember_part_copy_stack (EmberPart *part, EmberStackId stack);

/* part-timeline.c: slices, gaps, tracks and marks. */
void ember_part_copy_timeline (EmberPart *part);

/* part-embedded.c: the source and machine code of the frames that have been copied. */
void ember_part_copy_embedded (EmberPart *part);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (EmberNameMap, ember_name_map_clear)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (EmberPart, ember_part_clear)
