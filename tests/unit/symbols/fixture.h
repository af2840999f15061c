/* A profile under construction and a symbolizer, for tests that name made-up frames. */
#pragma once

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "symbols/symbolizer.h"

typedef struct {
  EmberProfile *profile;
  EmberSymbolizer *symbolizer;
  EmberNames *names;
  int fd; /* an empty file */
} Fixture;

static inline void
set_up (Fixture *fixture, gconstpointer unused)
{
  fixture->profile = ember_profile_new ();
  fixture->symbolizer = ember_symbolizer_new (NULL);
  fixture->fd = memfd_create ("test", MFD_CLOEXEC);
  ember_profile_add_process (fixture->profile, &(EmberProcess){ .name = "app" });
  ember_profile_add_thread (fixture->profile, &(EmberThread){ .name = "app" });
  ember_profile_add_series (fixture->profile, 1);
  ember_profile_add_metric (fixture->profile, &(EmberMetric){ .name = "cpu" });
}

static inline void
tear_down (Fixture *fixture, gconstpointer unused)
{
  g_clear_pointer (&fixture->names, ember_names_unref);
  ember_symbolizer_free (fixture->symbolizer);
  ember_profile_unref (fixture->profile);
  close (fixture->fd);
}

#define add_test(path, function) g_test_add (path, Fixture, NULL, set_up, function, tear_down)

static inline void
append_bytes (Fixture *fixture, gconstpointer bytes, gsize size)
{
  g_assert_cmpint (write (fixture->fd, bytes, size), ==, size);
}

static inline void
append_text (Fixture *fixture, const char *text)
{
  append_bytes (fixture, text, strlen (text));
}

static inline EmberModuleId
add_module (Fixture *fixture, EmberModuleKind kind, const char *path, const char *build_id)
{
  EmberModule module = { .kind = kind, .path = path, .build_id = build_id };

  return ember_profile_add_module (fixture->profile, &module);
}

static inline void
add_sample (Fixture *fixture, EmberStackId stack, gint64 time_ns, guint64 weight)
{
  ember_series_append (&fixture->profile->series[0], time_ns, 0, 0, stack, &weight);
}

static inline const EmberFunction *
function_of (const EmberNames *names, EmberFrameId frame)
{
  guint32 length;

  return &names->functions[ember_names_get_chain (names, frame, &length)->function];
}

/* Adds a frame, names the whole profile anew, and returns the frame's outermost function. */
static inline const EmberFunction *
name_frame (Fixture *fixture, EmberModuleId module, guint64 offset)
{
  EmberFrameId frame = ember_profile_add_frame (fixture->profile, module, offset);

  g_clear_pointer (&fixture->names, ember_names_unref);
  fixture->names =
      ember_symbolizer_name (fixture->symbolizer, fixture->profile, NULL, NULL, NULL, NULL);
  return function_of (fixture->names, frame);
}

#define assert_name(fixture, module, offset, expected) \
  g_assert_cmpstr (name_frame (fixture, module, offset)->name, ==, expected)
