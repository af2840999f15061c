/* Annotation and what a capture carries for it, on profiles that are made by hand. */
#include <elf.h>
#include <glib/gstdio.h>

#include "analysis/breakdown.h"
#include "analysis/sites.h"
#include "document/annotation.h"
#include "store/store.h"
#include "support/profile-text.h"

static EmberCallTree *
build_tree (EmberProfile *profile)
{
  g_autoptr (EmberAnalyzer) analyzer = ember_analyzer_new (profile);
  g_autoptr (EmberQuery) query = ember_query_new ();

  return ember_analyzer_build_tree (analyzer, query, NULL);
}

/* ember_breakdown_by_line() gets there by another way. */
static void
test_lines_of_random_profiles (void)
{
  for (guint32 seed = 0; seed < 50; seed++) {
    g_autoptr (GRand) random = g_rand_new_with_seed (seed);
    g_autoptr (GString) text = g_string_new ("f0:1 1");

    for (int sample = 0; sample < 60; sample++) {
      g_string_append (text, "\nf0:1");
      for (int depth = g_rand_int_range (random, 0, 8); depth > 0; depth--)
        g_string_append_printf (text, "%cf%d:%d", g_rand_boolean (random) ? ';' : '>',
                                g_rand_int_range (random, 0, 3), g_rand_int_range (random, 1, 4));
      g_string_append_printf (text, " %d", g_rand_int_range (random, 1, 100));
    }

    g_autoptr (EmberProfile) profile = profile_from_text (text->str);
    g_autoptr (EmberCallTree) tree = build_tree (profile);
    EmberFunctionId function = profile_function (profile, "f1");
    g_autoptr (GArray) found = ember_sites_by_line (tree, &(EmberIdSet){ &function, 1 });
    g_autoptr (GArray) expected = ember_breakdown_by_line (tree, &(EmberIdSet){ &function, 1 });
    guint n_alike = 0;

    for (guint i = 0; i < found->len * expected->len; i++) {
      const EmberPlaceRow *a = &g_array_index (found, EmberPlaceRow, i / expected->len);
      const EmberLineRow *b = &g_array_index (expected, EmberLineRow, i % expected->len);
      n_alike += a->place.line == b->line && a->self == b->self && a->total == b->total;
    }
    g_assert_cmpuint (n_alike, ==, found->len);
    g_assert_cmpuint (n_alike, ==, expected->len);
  }
}

/* The function "spin" at offset 0x100, whose instructions are of line 1 up to @second_line_at and
 * then of line 2. It has one sample there, and one at its last byte. */
static EmberProfile *
make_profile (guint machine, const guint8 *bytes, guint32 size, guint32 second_line_at)
{
  g_autoptr (EmberProfile) profile = profile_from_text ("spin:2 90\nspin:3 10\nspin:1 0");
  g_autoptr (EmberEmbedded) embedded = ember_embedded_new (profile->n_modules);
  g_autoptr (EmberSource) source = ember_source_new ("app.c", "one\ntwo\r\nthree", 14, 0, NULL);
  EmberCodeNote notes[] = { { 0, 2, EMBER_NONE, 0 }, { second_line_at, 0, EMBER_NONE, 0 } };
  EmberCode code = { profile->frames[0].module, machine, 0x100, 0x1100,
                     (guint8 *) bytes,          size,    notes, 2 };

  profile->frames[0].offset = 0x100 + second_line_at;
  profile->frames[1].offset = 0x100 + size - 1;
  profile->frames[2].offset = 0x100;
  ember_embedded_add_code (embedded, &code, profile->names);
  ember_embedded_add_source (embedded, source);
  return ember_profile_with_embedded (profile, embedded);
}

static EmberAnnotation *
annotate (EmberProfile *profile)
{
  g_autoptr (EmberAnnotator) annotator = ember_annotator_new ();
  g_autoptr (EmberCallTree) tree = build_tree (profile);
  EmberFunctionId function = profile_function (profile, "spin");

  return ember_annotate (annotator, tree, &(EmberIdSet){ &function, 1 },
                         &(EmberAnnotateOptions){ 0 });
}

static void
assert_skid (guint machine, const guint8 *bytes, guint32 size, guint32 at, const char *first,
             gboolean skidded)
{
  g_autoptr (EmberProfile) profile = make_profile (machine, bytes, size, at);
  g_autoptr (EmberAnnotation) annotation = annotate (profile);
  const EmberAnnotatedFile *file = ember_annotation_get_file (annotation, 0);
  const EmberLineCost *line = &g_array_index (file->lines, EmberLineCost, 0);

  g_assert_cmpuint (annotation->instructions->len, ==, 3);
  g_assert_cmpstr (ember_annotation_get_instruction (annotation, 0)->text, ==, first);
  g_assert_cmpuint (ember_annotation_get_instruction (annotation, 1)->self, ==, 90);
  g_assert_cmpint (ember_annotation_get_instruction (annotation, 1)->skidded, ==, skidded);
  g_assert_cmpuint (ember_annotation_get_instruction (annotation, 2)->total, ==, 10);
  g_assert_cmpuint (ember_annotation_get_instruction (annotation, 2)->target_row, ==, 0);
  g_assert_cmpuint (line->number, ==, 2);
  g_assert_cmpuint (line->skidded_from, ==, skidded ? 0 : EMBER_NONE);
}

static const guint8 divides[] = { 0x48, 0xf7, 0xf1, 0xff, 0xce, 0x75, 0xf9 };

static void
test_skid (void)
{
  static const guint8 stores[] = { 0x48, 0x89, 0x07, 0xff, 0xce, 0x75, 0xf9 };
  static const guint8 loads[] = { 0x00, 0x00, 0x40, 0xf9, 0x21, 0x04,
                                  0x00, 0xd1, 0xc1, 0xff, 0xff, 0xb5 };

  assert_skid (EM_X86_64, divides, sizeof divides, 3, "div rcx", TRUE);
  assert_skid (EM_X86_64, stores, sizeof stores, 3, "mov qword ptr [rdi], rax", FALSE);
  assert_skid (EM_AARCH64, loads, sizeof loads, 4, "ldr x0, [x0]", TRUE);
}

static void
test_cost_that_is_not_listed_is_reported (void)
{
  g_autoptr (EmberProfile) profile = make_profile (EM_X86_64, divides, sizeof divides, 3);
  g_autoptr (EmberProfile) foreign = make_profile (EM_RISCV, divides, sizeof divides, 3);

  profile->frames[1].offset = 0x900;
  g_autoptr (EmberAnnotation) partial = annotate (profile);
  g_autoptr (EmberAnnotation) none = annotate (foreign);
  g_assert_cmpuint (partial->unlisted, ==, 10);
  g_assert_cmpuint (none->unlisted, ==, 100);
  g_assert_nonnull (strstr (none->why_no_code, "only x86 and arm64"));
}

static void
test_impossible_values_are_refused (void)
{
  g_autofree char *folder = g_dir_make_tmp (NULL, NULL);
  g_autofree char *path = g_build_filename (folder, "x.ember", NULL);

  for (guint fault = 0; fault <= 8; fault++) {
    g_autoptr (EmberProfile) profile = make_profile (EM_X86_64, divides, sizeof divides, 3);
    EmberCode *code = profile->embedded->code;
    guint32 *const fields[] = { &code->module, &code->notes[0].at, &code->notes[1].at,
                                &code->notes[1].chain, &code->notes[1].target };
    g_autoptr (GError) error = NULL;

    if (fault < G_N_ELEMENTS (fields))
      *fields[fault] = 1000;
    else if (fault == 5)
      code->n_notes = 0;
    else if (fault == 6)
      code->address = G_MAXUINT64 - 1;
    else if (fault == 7)
      profile->embedded->sources[0]->text[2] = '\0';
    else /* A flag of a later release is no fault. */
      profile->embedded->sources[0]->flags = 1024;
    g_assert_true (ember_store_write (profile, path, NULL));

    g_autoptr (EmberProfile) read = ember_store_read (path, NULL, &error);
    if (fault < 8) {
      g_assert_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA);
    } else {
      g_assert_no_error (error);
      g_assert_cmpuint (read->embedded->sources[0]->flags, ==, 0);
      g_assert_cmpmem (read->embedded->code->bytes, read->embedded->code->size, divides,
                       sizeof divides);
      g_assert_cmpstr (read->embedded->sources[0]->text, ==, "one\ntwo\r\nthree");
    }
  }
  g_unlink (path);
  g_rmdir (folder);
}

static void
test_map_between (void)
{
  static const char *const cases[][3] = {
    { "/build/app/src/a.c", "/home/me/work/src/a.c", "/build/app=/home/me/work" },
    { "malloc/malloc.c", "/src/glibc/malloc/malloc.c", "=/src/glibc/" },
    { "/a/data.c", "/b/metadata.c", "/a/data.c=/b/metadata.c" },
    { "/a/b.c", "/mnt/a/b.c", "/a=/mnt/a" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree char *map = ember_source_map_between (cases[i][0], cases[i][1]);
    g_assert_cmpstr (map, ==, cases[i][2]);
  }
}

static guint
add_map (EmberDocument *document, const char *folder, const char *map)
{
  g_autofree char *path = g_build_filename (folder, "perf-42.map", NULL);
  guint n_improved;

  g_assert_true (g_file_set_contents (path, map, -1, NULL));
  g_assert_true (ember_document_add_symbols (
      document, &(EmberSymbolOptions){ .symbol_dirs = (const char *[]){ folder, NULL } }, NULL,
      NULL, &n_improved, NULL, NULL));
  g_unlink (path);
  return n_improved;
}

static void
test_a_fuller_perf_map_is_kept (void)
{
  g_autofree char *folder = g_dir_make_tmp (NULL, NULL);
  g_autofree char *path = g_build_filename (folder, "jit.ember", NULL);
  g_autoptr (EmberProfile) raw = ember_profile_new ();
  EmberModuleId jit = ember_profile_add_module (
      raw, &(EmberModule){ .kind = EMBER_MODULE_JIT, .path = "[jit]", .pid = 42 });

  ember_profile_add_frame (raw, jit, 0x1000);
  ember_profile_add_frame (raw, jit, 0x2000);
  ember_profile_add_metric (raw, &(EmberMetric){ "cpu", EMBER_UNIT_NANOSECONDS,
                                                 ember_profile_add_series (raw, 1), 0, FALSE });
  ember_profile_freeze (raw);
  g_assert_true (ember_store_write (raw, path, NULL));

  g_autoptr (EmberDocument) document = ember_document_open (path, NULL, NULL);
  g_assert_cmpuint (add_map (document, folder, "1000 10 first\n"), ==, 1);
  g_assert_cmpuint (add_map (document, folder, "1000 10 first\n"), ==, 0);
  g_assert_cmpuint (add_map (document, folder, "1000 10 first\n2000 10 second\n"), ==, 1);

  g_autoptr (EmberProfile) named = ember_document_ref_profile (document);
  g_assert_true (ember_names_is_named (named->names, 1));
  g_unlink (path);
  g_rmdir (folder);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/annotation/lines-of-random-profiles", test_lines_of_random_profiles);
  g_test_add_func ("/annotation/skid", test_skid);
  g_test_add_func ("/annotation/cost-that-is-not-listed-is-reported",
                   test_cost_that_is_not_listed_is_reported);
  g_test_add_func ("/annotation/impossible-values-are-refused", test_impossible_values_are_refused);
  g_test_add_func ("/annotation/map-between", test_map_between);
  g_test_add_func ("/annotation/a-fuller-perf-map-is-kept", test_a_fuller_perf_map_is_kept);
  return g_test_run ();
}
