/* write-capture OUT: a small capture with something in each of its tables. */
#include <elf.h>
#include <math.h>
#include <string.h>

#include "store/store.h"
#include "support/profile-text.h"

static const char samples[] =
    "main:1;parse:2>lex:3 30 time=0\n"
    "main:1;parse:2;parse:2;libc.so.6`read;sys_read_[k] 20 time=30 cpu=1 thread=app/io\n"
    "[truncated];libz.so`libz.so+0x40 10 time=90 thread=server/worker\n"
    "main:1;parse:2 900 time=10 event=cycles\n"
    "main:1;parse:2 700 time=11 event=instructions\n"
    "main:1;libc.so.6`pthread_mutex_lock;futex_wait_[k] 20 time=40 state=blocked waker=app/io "
    "from=main;unlock\n"
    "main:1;parse:2 10 time=60 state=woken cpu=1 waker=interrupt\n"
    "[already-waiting] 25 time=0 state=blocked thread=app/io waker=sshd\n"
    "main:1;do_nanosleep_[k] 30 time=60 state=blocked thread=app/io waker=none";

static void
add_facts (EmberProfile *profile)
{
  ember_profile_set_property (profile, EMBER_PROPERTY_TITLE, "app -v");
  ember_profile_set_property (profile, EMBER_PROPERTY_DATE, "2020-02-03T04:05:06Z");
  ember_profile_set_property (profile, EMBER_PROPERTY_FREQUENCY, "999");
  ember_profile_set_property (profile, EMBER_PROPERTY_CLOCK_START, "1000");
  ember_profile_set_property (profile, "revision", "0");
  ember_profile_add_total (profile, &(EmberTotal){ "cycles", 1000, 400, 100 });
  ember_profile_add_total (profile, &(EmberTotal){ "instructions", 6000, 400, 400 });
  ember_profile_add_gap (profile, &(EmberGap){ 70, 80, 1, 2 });
  ember_profile_count (profile, EMBER_DIAGNOSTIC_LOST, 2);
  ember_profile_count (profile, EMBER_DIAGNOSTIC_RING_BYTES, 4096);
  ember_profile_count (profile, EMBER_DIAGNOSTIC_RING_PEAK, 1024);
  ember_profile_count (profile, EMBER_DIAGNOSTIC_RECORDER_CPU, 5);
  ember_profile_add_warning (profile, "Kernel stacks are missing.");
}

static void
add_more (EmberProfile *profile)
{
  static const EmberTrack tracks[] = {
    { EMBER_TRACK_THROTTLED, NULL, 1, .process = EMBER_NONE },
    { EMBER_TRACK_RESIDENT, NULL, EMBER_NO_CPU, .process = 0 },
    { EMBER_TRACK_PROGRAM, "queue", EMBER_NO_CPU, .process = 0 },
  };

  add_facts (profile);
  ember_slices_append (&profile->slices, 0, 40, 0, 0, EMBER_SLICE_BLOCKED);
  ember_slices_append (&profile->slices, 25, 35, 1, 1, EMBER_SLICE_BLOCKED);
  ember_slices_append (&profile->slices, 60, 10, 2, 1, EMBER_SLICE_PREEMPTED);
  for (gsize i = 0; i < G_N_ELEMENTS (tracks); i++) {
    EmberTrackId track = ember_profile_add_track (profile, &tracks[i]);

    ember_points_append (&profile->points, track, 10, 1);
    ember_points_append (&profile->points, track, 50, i == 0 ? NAN : 2.5);
  }
  ember_profile_add_mark_kind (profile, &(EmberMarkKind){ "gtk", "frame", EMBER_LEVEL_NONE });
  ember_profile_add_mark_kind (profile, &(EmberMarkKind){ "gtk", "log", EMBER_LEVEL_WARNING });
  ember_marks_append (&profile->marks, 0, 0, 5, 50, "first");
  ember_marks_append (&profile->marks, 0, EMBER_NONE, 10, 5, "");
  ember_marks_append (&profile->marks, 1, 0, 20, 0, "Too late.");
}

static EmberEmbedded *
embed (const EmberProfile *profile)
{
  static const char text[] = "main\r\nparse\n\tlex\n\x1a\n";
  /* push; call; jne; vpxor; ret */
  static guint8 bytes[] = { 0x55, 0xe8, 0, 0, 0, 0, 0x75, 0xf8, 0xc5, 0xf9, 0xef, 0xc0, 0xc3 };
  EmberCodeNote notes[] = { { 0, 0, EMBER_NONE, 0 }, { 1, 1, 0, 0 } };
  EmberEmbedded *embedded = ember_embedded_new (profile->n_modules);
  g_autoptr (EmberSource) source = ember_source_new ("app.c", text, strlen (text), 0, NULL);

  ember_embedded_add_source (embedded, source);
  ember_embedded_add_code (embedded,
                           &(EmberCode){ profile->frames[0].module, EM_X86_64,
                                         profile->frames[0].offset, 0x1000, bytes, sizeof bytes,
                                         notes, G_N_ELEMENTS (notes) },
                           profile->names);
  return embedded;
}

int
main (int argc, char **argv)
{
  g_autoptr (EmberProfile) profile = profile_from_text_and (samples, add_more);
  g_autoptr (EmberEmbedded) embedded = embed (profile);
  g_autoptr (EmberProfile) whole = ember_profile_with_embedded (profile, embedded);

  return argc == 2 && ember_store_write (whole, argv[1], NULL) ? 0 : 1;
}
