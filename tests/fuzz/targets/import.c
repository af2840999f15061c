/* The importer FUZZ_FORMAT, with decompression and the decoding of text before it. */
#include <unistd.h>

#include "fuzz/fuzz.h"
#include "import/formats.h"
#include "symbols/symbolizer.h"

/* As opening a document does. */
static EmberProfile *
name (const EmberImport *import)
{
  if (import->profile->names != NULL && !import->wants_names)
    return ember_profile_ref (import->profile);

  g_autoptr (EmberSymbolizer) symbolizer = ember_symbolizer_new (NULL);
  if (import->kallsyms != NULL) {
    FuzzInput text;

    text.data = g_bytes_get_data (import->kallsyms, &text.size);
    int fd = fuzz_new_file (text);
    ember_symbolizer_provide_kallsyms (symbolizer, fd);
    close (fd);
  }

  g_autoptr (EmberNames) names =
      ember_symbolizer_name (symbolizer, import->profile, NULL, NULL, NULL, NULL);
  return ember_profile_with_names (import->profile, names);
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_autoptr (GBytes) bytes = g_bytes_new_static (data, size);
  g_autoptr (EmberInput) input = ember_input_new_for_bytes (bytes, NULL);
  g_auto (EmberImport) import = { .input = input, .path = "/input" };
  g_autoptr (GError) error = NULL;
  gsize head_size;
  const guint8 *head = ember_input_peek (input, EMBER_IMPORT_HEAD_SIZE, &head_size);

  /* Or the time would go to text, which is easier to hit on. */
  if (!FUZZ_FORMAT.is_text &&
      !FUZZ_FORMAT.recognise (head, MIN (head_size, EMBER_IMPORT_HEAD_SIZE)))
    return 0;
  if (!ember_import_run (&import, &error)) {
    fuzz_check_refusal (error);
    return 0;
  }

  g_autoptr (EmberProfile) profile = name (&import);
  fuzz_use_profile (profile, (FuzzInput){ data, size });
  return 0;
}
