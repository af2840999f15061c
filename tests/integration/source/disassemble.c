/* disassemble MACHINE FILE ADDRESS: a line for each instruction in a file of bare machine code,
 * with its address, its target if any, and its text. */
#include <stdio.h>

#include "symbols/disassembler.h"

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *bytes = NULL;
  gsize size;

  g_assert_cmpint (argc, ==, 4);
  g_file_get_contents (argv[2], &bytes, &size, &error);
  g_assert_no_error (error);

  g_autoptr (GArray) instructions =
      ember_disassemble ((guint) g_ascii_strtoull (argv[1], NULL, 0), (const guint8 *) bytes, size,
                         g_ascii_strtoull (argv[3], NULL, 0), &error);
  g_assert_no_error (error);
  for (guint i = 0; i < instructions->len; i++) {
    const EmberInstruction *instruction = &g_array_index (instructions, EmberInstruction, i);

    printf ("%" G_GINT64_MODIFIER "x\t", instruction->address);
    if (instruction->flags & EMBER_INSTRUCTION_BRANCHES)
      printf ("%" G_GINT64_MODIFIER "x", instruction->target);
    printf ("\t%s\n", instruction->text);
  }
  return 0;
}
