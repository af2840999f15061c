#include "unwind/startup.h"

#include "unwind/sections.h"
#include "unwind/trace.h"

#define MAX_ENTRY_SIZE 512
#define MAX_MAIN_CALL_DISTANCE 1024
#define MAX_INSTRUCTIONS_BEFORE_EXIT 5

static gboolean
needs_libraries (Elf *elf, const GElf_Phdr *dynamic)
{
  Elf_Data *entries =
      elf_getdata_rawchunk (elf, (gint64) dynamic->p_offset, dynamic->p_filesz, ELF_T_DYN);
  GElf_Dyn entry;

  for (int i = 0; entries != NULL && gelf_getdyn (entries, i, &entry) != NULL; i++)
    if (entry.d_tag == DT_NEEDED)
      return TRUE;
  return FALSE;
}

/* Older linkers give every library an entry point: whatever comes first in its code. */
static gboolean
can_be_started (EmberCode *code, Elf *elf, const GElf_Ehdr *header)
{
  gboolean stands_alone = TRUE;
  GElf_Phdr segment;
  EmberRule rule;

  for (int i = 0; gelf_getphdr (elf, i, &segment) != NULL; i++) {
    if (segment.p_type == PT_INTERP)
      return TRUE;
    if (segment.p_type == PT_DYNAMIC && stands_alone)
      stands_alone = !needs_libraries (elf, &segment);
  }
  return header->e_type == ET_EXEC ||
         (stands_alone && !ember_trace_rule (code, header->e_entry, FALSE, &rule));
}

/* The entry code runs straight on until it jumps away, or until the next function begins. */
static guint64
find_entry_end (EmberCode *code, guint64 start)
{
  guint64 end = start, limit = start + MAX_ENTRY_SIZE, after_call = 0;
  EmberInstruction instruction;

  while (end < limit) {
    ember_code_decode (code, end, &instruction);
    if (instruction.flow == EMBER_FLOW_RETURN)
      return after_call != 0 ? after_call : start;
    if (instruction.flow == EMBER_FLOW_PADDING && after_call != 0)
      break;
    end += instruction.size;
    if (instruction.flow == EMBER_FLOW_CALL) {
      after_call = after_call != 0 ? after_call : end;
      limit = instruction.target >= end ? MIN (limit, instruction.target) : limit;
    }
    if (instruction.flow == EMBER_FLOW_JUMP || instruction.flow == EMBER_FLOW_TAIL_CALL ||
        instruction.flow == EMBER_FLOW_END)
      break;
  }
  return end;
}

gboolean
ember_startup_is_entry (EmberStartup *startup, EmberCode *code, Elf *elf, guint64 address)
{
  GElf_Ehdr header;

  if (!startup->knows_entry && gelf_getehdr (elf, &header) != NULL && header.e_entry != 0 &&
      can_be_started (code, elf, &header)) {
    startup->entry_start = header.e_entry;
    startup->entry_end = find_entry_end (code, header.e_entry);
  }
  startup->knows_entry = TRUE;
  return address >= startup->entry_start && address < startup->entry_end;
}

/* Whether the file names the C library among those that it needs. This reads just those names: the
 * symbols of a large C++ program take megabytes, and milliseconds to go through. */
static gboolean
uses_libc (const EmberCode *code, Elf *elf, const GElf_Shdr *names)
{
  static const char wanted[] = "libc.so";
  GElf_Shdr header;
  Elf_Scn *dynamic = ember_section_find (elf, ".dynamic", &header);
  Elf_Data *entries = dynamic != NULL ? elf_getdata (dynamic, NULL) : NULL;
  GElf_Dyn entry;

  for (int i = 0; entries != NULL && gelf_getdyn (entries, i, &entry) != NULL; i++) {
    char name[sizeof wanted] = "";

    if (entry.d_tag == DT_NEEDED)
      ember_binary_read (code->binary, names->sh_offset + entry.d_un.d_val, name, sizeof name - 1);
    if (g_str_equal (name, wanted))
      return TRUE;
  }
  return FALSE;
}

static void
find_libc (EmberStartup *startup, EmberCode *code, Elf *elf)
{
  GElf_Shdr header;
  /* The full table can be huge, and only a static program has its C library there alone. */
  guint table = ember_section_find (elf, ".dynstr", &header) != NULL && header.sh_size > 1
                    ? SHT_DYNSYM
                    : SHT_SYMTAB;

  startup->knows_libc = TRUE;
  if (table == SHT_DYNSYM && uses_libc (code, elf, &header))
    return;
  startup->libc_start_main = ember_section_find_symbol (elf, table, "__libc_start_main");
  if (startup->libc_start_main == 0)
    return;
  startup->exit = ember_section_find_symbol (elf, table, "exit");

  /* glibc tells debuggers where a thread keeps its function: as a size, a count and an offset. */
  guint64 field = ember_section_find_symbol (elf, table, "_thread_db_pthread_start_routine");
  if (field != 0)
    startup->start_routine_offset = ember_read_le32 (ember_code_view (code, field).at + 8);
}

static gboolean
calls_next (EmberCode *code, guint64 address, guint64 function)
{
  EmberInstruction instruction = { .flow = EMBER_FLOW_NEXT };

  for (guint i = 0; i < MAX_INSTRUCTIONS_BEFORE_EXIT && instruction.flow == EMBER_FLOW_NEXT; i++) {
    ember_code_decode (code, address, &instruction);
    address += instruction.size;
  }
  return instruction.flow == EMBER_FLOW_CALL && function != 0 && instruction.target == function;
}

/* Both callers are static functions, which a stripped library does not name. */
gboolean
ember_startup_is_first_call (EmberStartup *startup, EmberCode *code, Elf *elf,
                             guint64 return_address)
{
  EmberCall call;

  if (!code->arch->follows_call (ember_code_view (code, return_address), &call) || call.target != 0)
    return FALSE;
  if (!startup->knows_libc)
    find_libc (startup, code, elf);
  if (startup->libc_start_main == 0)
    return FALSE;
  if (call.field_offset != 0 && call.field_offset == startup->start_routine_offset)
    return TRUE;

  /* exit (main (…)), in or beside __libc_start_main(). */
  guint64 distance = MAX (return_address, startup->libc_start_main) -
                     MIN (return_address, startup->libc_start_main);
  return distance < MAX_MAIN_CALL_DISTANCE && calls_next (code, return_address, startup->exit);
}
