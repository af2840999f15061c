#include "unwind/code.h"

/* Hot code lies close together, and a system call for each address would cost more than its rule.
 */
#define BLOCK_SIZE 4096
#define MAX_BLOCKS 2048

void
ember_code_clear (EmberCode *code)
{
  g_clear_pointer (&code->decoder, code->arch->free_decoder);
  g_clear_pointer (&code->blocks, g_hash_table_unref);
}

/* With EMBER_CODE_REACH bytes before and after it. */
static const guint8 *
get_block (EmberCode *code, guint64 number)
{
  if (code->blocks == NULL)
    code->blocks = g_hash_table_new_full (NULL, NULL, NULL, g_free);

  guint8 *block = g_hash_table_lookup (code->blocks, GSIZE_TO_POINTER (number));
  if (block == NULL) {
    const gsize size = BLOCK_SIZE + 2 * EMBER_CODE_REACH;
    gsize missing = number == 0 ? EMBER_CODE_REACH : 0;

    if (g_hash_table_size (code->blocks) == MAX_BLOCKS)
      g_hash_table_remove_all (code->blocks);
    block = g_malloc0 (size);
    ember_binary_read (code->binary, number * BLOCK_SIZE + missing - EMBER_CODE_REACH,
                       block + missing, size - missing);
    g_hash_table_insert (code->blocks, GSIZE_TO_POINTER (number), block);
  }
  return block + EMBER_CODE_REACH;
}

EmberCodeView
ember_code_view (EmberCode *code, guint64 address)
{
  static const guint8 nothing[2 * EMBER_CODE_REACH];
  guint64 offset;

  /* A call may be the last thing in its segment. */
  if (!ember_binary_address_to_offset (code->binary, address, &offset)) {
    if (!ember_binary_address_to_offset (code->binary, address - 1, &offset))
      return (EmberCodeView){ address, nothing + EMBER_CODE_REACH };
    offset++;
  }
  return (EmberCodeView){ address, get_block (code, offset / BLOCK_SIZE) + offset % BLOCK_SIZE };
}

void
ember_code_decode (EmberCode *code, guint64 address, EmberInstruction *instruction)
{
  code->arch->decode (&code->decoder, ember_code_view (code, address), instruction);
}
