/* The inside of an EmberUnwindTable. @offset is that of a pc in the file; @is_return says that the
 * pc is a return address, so that the frame's state is the one during the call before it. */
#pragma once

#include "unwind/arch.h"

/* NULL if the binary is for a machine that is not known here. */
const EmberArchInfo *ember_unwind_table_get_arch (const EmberUnwindTable *table);

/* NULL if the file can no longer be read. The rule lives as long as the table. */
const EmberRule *ember_unwind_table_find_rule (EmberUnwindTable *table, guint64 offset,
                                               gboolean is_return);

/* The same from the machine code alone, for where the call frame information is wrong. */
const EmberRule *ember_unwind_table_trace_rule (EmberUnwindTable *table, guint64 offset,
                                                gboolean is_return);

/* Costlier to learn than a rule, and needed only where rules do not suffice. */
typedef enum {
  EMBER_SITE_OUTERMOST = 1 << 0, /* only start-up code, if anything, can lie beyond this frame */
  EMBER_SITE_CALLED_FRAMED =
      1 << 1, /* the call went straight to described code that makes a frame */
} EmberSiteFacts;

EmberSiteFacts ember_unwind_table_get_facts (EmberUnwindTable *table, guint64 offset,
                                             gboolean is_return);
