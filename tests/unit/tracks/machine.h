/* A made-up /sys and /proc in a temporary folder. */
#pragma once

#include "record/tracks/source.h"

#define MS G_GINT64_CONSTANT (1000000)

typedef struct {
  char *folder;
  EmberRoots roots;
  EmberReadings readings;
  const EmberTrackSource *source;
  gpointer state;
  const char *why_not;
} Machine;

void machine_add_test (const char *name, void (*test) (Machine *machine));

/* "sys/block/sda/stat=1 2 3" writes that line, in place as the kernel does. NULL ends them. */
void machine_write (Machine *machine, ...) G_GNUC_NULL_TERMINATED;

gboolean machine_open (Machine *machine, const EmberTrackSource *source);

/* Takes the readings, and spells them: "disk_read sda @200=4096, cpu_use cpu1 @0=nan". */
char *machine_take (Machine *machine);

/* Polls the open source at @time_ms. */
#define assert_poll(machine, time_ms, expected)                                      \
  G_STMT_START                                                                       \
  {                                                                                  \
    (machine)->source->poll ((machine)->state, MS *(time_ms), &(machine)->readings); \
    g_autofree char *found = machine_take (machine);                                 \
    g_assert_cmpstr (found, ==, expected);                                           \
  }                                                                                  \
  G_STMT_END
