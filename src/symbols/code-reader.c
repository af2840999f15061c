#include "symbols/code-reader.h"

#include "symbols/disassembler.h"
#include "symbols/symbolizer-private.h"

typedef struct {
  EmberBinaryNamer *namer;
  EmberNames *table; /* that the namer writes to */
  EmberModuleId module;
  const EmberBinary *binary; /* or NULL, and then: */
  const EmberEmbedded *carried;
  guint64 bias; /* from an offset to its address */

  GArray *parts; /* of EmberCode; those without bytes are still to be read */
  GArray *chain;
  GHashTable *chains; /* from the bytes of one to its frame in the table */
} Reading;

static void
clear_part (gpointer data)
{
  EmberCode *part = data;

  g_free (part->bytes);
  g_free (part->notes);
}

static void
want_part (Reading *reading, guint64 address)
{
  guint64 start, end;

  for (guint i = 0; i < reading->parts->len; i++) {
    const EmberCode *part = &g_array_index (reading->parts, EmberCode, i);
    if (address - part->address < part->size)
      return;
  }
  if (!ember_binary_namer_find_extent (reading->namer, address, &start, &end))
    return;

  EmberCode part = { .module = reading->module,
                     .offset = start - reading->bias,
                     .address = start,
                     .size = (guint32) MIN (end - start, G_MAXUINT32) };
  if (reading->binary == NULL ||
      ember_binary_address_to_offset (reading->binary, start, &part.offset))
    g_array_append_val (reading->parts, part);
}

static gboolean
read_bytes (const Reading *reading, EmberCode *part)
{
  if (reading->binary != NULL) {
    part->machine = ember_binary_get_machine (reading->binary);
    part->bytes = g_malloc (part->size);
    return ember_binary_read (reading->binary, part->offset, part->bytes, part->size) == part->size;
  }

  const EmberCode *old = ember_embedded_find_code (reading->carried, part->module, part->offset);
  if (old == NULL || part->size > old->size - (part->offset - old->offset))
    return FALSE;
  part->machine = old->machine;
  part->bytes = g_memdup2 (old->bytes + (part->offset - old->offset), part->size);
  return TRUE;
}

static EmberFrameId
find_chain (Reading *reading, guint64 address)
{
  GArray *chain = g_array_set_size (reading->chain, 0);
  gpointer known;

  ember_binary_namer_name_address (reading->namer, address, chain);

  g_autoptr (GBytes) key = g_bytes_new (chain->data, chain->len * sizeof (EmberLocation));
  if (g_hash_table_lookup_extended (reading->chains, key, NULL, &known))
    return GPOINTER_TO_UINT (known);
  g_hash_table_insert (reading->chains, g_steal_pointer (&key),
                       GUINT_TO_POINTER (reading->table->n_frames));
  ember_names_add_frame (reading->table, &g_array_index (chain, EmberLocation, 0), chain->len);
  return reading->table->n_frames - 1;
}

/* A jump to other code of the same function is how its cold part is found. */
static void
note_target (Reading *reading, const EmberCode *part, const EmberInstruction *instruction,
             EmberCodeNote *note)
{
  guint64 start, end;

  if (instruction->flags & EMBER_INSTRUCTION_VIA_SLOT)
    note->target = ember_binary_namer_name_slot (reading->namer, instruction->target);
  if (!(instruction->flags & EMBER_INSTRUCTION_BRANCHES) ||
      instruction->target - part->address < part->size ||
      !ember_binary_namer_find_extent (reading->namer, instruction->target, &start, &end))
    return;

  note->target = ember_binary_namer_name_target (reading->namer, instruction->target);
  note->into = (guint32) (instruction->target - start);
  if (note->target == ember_binary_namer_name_target (reading->namer, part->address))
    want_part (reading, instruction->target);
}

static gboolean
take_notes (Reading *reading, guint place)
{
  /* A copy, since the parts may move. */
  const EmberCode part = g_array_index (reading->parts, EmberCode, place);
  g_autoptr (GArray) instructions =
      ember_disassemble (part.machine, part.bytes, part.size, part.address, NULL);
  g_autoptr (GArray) notes = g_array_new (FALSE, FALSE, sizeof (EmberCodeNote));
  EmberFrameId last_chain = EMBER_NONE;

  /* Without a disassembler the bytes are still worth having, for a machine that has one. */
  if (instructions == NULL) {
    instructions = g_array_new (FALSE, FALSE, sizeof (EmberInstruction));
    g_array_append_vals (instructions, &(EmberInstruction){ .address = part.address }, 1);
  }
  for (guint i = 0; i < instructions->len; i++) {
    const EmberInstruction *instruction = &g_array_index (instructions, EmberInstruction, i);
    EmberCodeNote note = { (guint32) (instruction->address - part.address),
                           find_chain (reading, instruction->address), EMBER_NONE, 0 };

    note_target (reading, &part, instruction, &note);
    if (note.chain != last_chain || note.target != EMBER_NONE)
      g_array_append_val (notes, note);
    last_chain = note.chain;
  }

  EmberCode *kept = &g_array_index (reading->parts, EmberCode, place);
  kept->n_notes = notes->len;
  kept->notes = g_array_steal (notes, NULL);
  return !ember_binary_namer_is_stale (reading->namer);
}

gboolean
ember_symbolizer_read_code (EmberSymbolizer *symbolizer, const EmberProfile *profile,
                            EmberFrameId frame, gsize max_size, EmberEmbedded *into,
                            GCancellable *cancellable)
{
  const EmberFrame *raw = &profile->frames[frame];
  guint64 address;

  if (ember_embedded_find_code (into, raw->module, raw->offset) != NULL)
    return TRUE;

  EmberBinaryNamer *namer =
      ember_symbolizer_get_namer (symbolizer, profile, raw->module, cancellable);
  if (namer == NULL || !ember_binary_namer_offset_to_address (namer, raw->offset, &address))
    return FALSE;

  g_autoptr (GArray) parts = g_array_new (FALSE, FALSE, sizeof (EmberCode));
  g_autoptr (GArray) chain = g_array_new (FALSE, FALSE, sizeof (EmberLocation));
  g_autoptr (GHashTable) chains =
      g_hash_table_new_full (g_bytes_hash, g_bytes_equal, (GDestroyNotify) g_bytes_unref, NULL);
  Reading reading = {
    namer,
    ember_symbolizer_get_table (symbolizer, raw->module),
    raw->module,
    ember_binary_namer_get_files (namer)->binary,
    profile->embedded,
    address - raw->offset,
    parts,
    chain,
    chains,
  };
  gsize size = 0;

  g_array_set_clear_func (parts, clear_part);
  want_part (&reading, address);
  for (guint i = 0; i < parts->len; i++) {
    EmberCode *part = &g_array_index (parts, EmberCode, i);

    size += part->size;
    if (size > max_size || !read_bytes (&reading, part) || !take_notes (&reading, i)) {
      g_array_set_size (parts, i);
      break;
    }
  }

  for (guint i = 0; i < parts->len; i++) {
    const EmberCode *part = &g_array_index (parts, EmberCode, i);
    if (i == 0 || ember_embedded_find_code (into, part->module, part->offset) == NULL)
      ember_embedded_add_code (into, part, reading.table);
  }
  return parts->len > 0;
}

const guint8 *
ember_symbolizer_find_checksum (EmberSymbolizer *symbolizer, const EmberProfile *profile,
                                EmberFrameId frame, const char *path)
{
  const EmberFrame *raw = &profile->frames[frame];
  EmberBinaryNamer *namer = ember_symbolizer_get_namer (symbolizer, profile, raw->module, NULL);

  return namer != NULL ? ember_binary_namer_find_checksum (namer, raw->offset, path) : NULL;
}
