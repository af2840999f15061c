/* The layouts are those of moduledata, _func and inlinedCall in Go's src/runtime. */
#include "symbols/go-table.h"

#include "binary/pclntab.h"
#include "binary/sections.h"
#include "symbols/reader.h"

#define PCDATA_INLINE_INDEX 2
#define FUNCDATA_INLINE_TREE 3
#define MAX_INLINE_DEPTH 256

/* Words of the module data. Go 1.20 added two before the last. */
enum {
  MODULE_NAMES = 1,
  MODULE_MIN_PC = 20,
  MODULE_TEXT = 22,
  MODULE_FUNCTION_DATA = 38
};

struct _EmberGoTable {
  const EmberSink *sink;
  EmberPclntab go;
  EmberReader table;         /* its bytes */
  EmberReader function_data; /* holds the inline trees */
};

typedef struct {
  EmberGoFunction code;
  guint64 name;
  guint64 file_program;
  guint64 line_program;
  guint64 inline_program; /* or 0 */
  guint64 inline_tree;
  guint64 first_file; /* of its unit */
  guint32 line;       /* or 0 */
} Function;

static EmberReader
read_section (Elf_Scn *section, guint64 from)
{
  Elf_Data *data = elf_getdata (section, NULL);

  if (data == NULL || data->d_buf == NULL || from > data->d_size)
    return (EmberReader){ 0 };
  return (EmberReader){ .bytes = (const guint8 *) data->d_buf + from, .size = data->d_size - from };
}

static EmberReader
read_from_address (Elf *elf, guint64 address)
{
  GElf_Shdr header;

  for (Elf_Scn *section = NULL; (section = ember_elf_next_section (elf, section, &header, NULL));)
    if (header.sh_type == SHT_PROGBITS && (header.sh_flags & SHF_ALLOC) != 0 &&
        address - header.sh_addr < header.sh_size)
      return read_section (section, address - header.sh_addr);
  return (EmberReader){ 0 };
}

static guint64
get_word (EmberReader reader, guint64 index)
{
  return ember_reader_take_at (&reader, index * 8, 8);
}

static guint64
get_u32 (EmberReader reader, guint64 at)
{
  return ember_reader_take_at (&reader, at, 4);
}

/* The module data starts with pointers to the table and to its names. */
static EmberReader
find_module_data (EmberGoTable *self, Elf *elf, guint64 table_address)
{
  Elf_Scn *section = ember_elf_find_section (elf, ".go.module", NULL);
  EmberReader data = read_section (
      section != NULL ? section : ember_elf_find_section (elf, ".noptrdata", NULL), 0);

  for (gsize word = 0; word < data.size / 8; word++)
    if (get_word (data, word) == table_address &&
        get_word (data, word + MODULE_NAMES) == table_address + self->go.names)
      return (EmberReader){ .bytes = data.bytes + word * 8, .size = data.size - word * 8 };
  return (EmberReader){ 0 };
}

EmberGoTable *
ember_go_table_new (Elf *elf, const EmberSink *sink)
{
  EmberGoTable self = { .sink = sink };

  if (!ember_pclntab_read (elf, &self.go) || self.go.word_size != 8)
    return NULL;
  self.table = (EmberReader){ .bytes = self.go.bytes, .size = self.go.size };

  EmberReader module = find_module_data (&self, elf, self.go.address);
  self.go.text = get_word (module, MODULE_TEXT);
  if (self.go.text == 0 ||
      get_word (module, MODULE_MIN_PC) != self.go.text + get_u32 (self.table, self.go.functions))
    return NULL;
  self.function_data = read_from_address (
      elf, get_word (module, MODULE_FUNCTION_DATA + (self.go.since_1_20 ? 2U : 0U)));
  return g_memdup2 (&self, sizeof self);
}

void
ember_go_table_free (EmberGoTable *self)
{
  g_free (self);
}

static gboolean
find_function (const EmberGoTable *self, guint64 address, Function *function)
{
  EmberReader table = self->table;
  EmberGoFunction code;

  if (!ember_pclntab_find_function (&self->go, address, &code))
    return FALSE;

  guint64 at = code.record;
  guint64 programs = at + (self->go.since_1_20 ? 44 : 40);
  guint64 n_programs = get_u32 (table, at + 28);
  guint64 n_data = ember_reader_take_at (&table, programs - 1, 1);

  *function = (Function){
    .code = code,
    .name = get_u32 (table, at + 4),
    .file_program = get_u32 (table, at + 20),
    .line_program = get_u32 (table, at + 24),
    .first_file = get_u32 (table, at + 32),
    .line = self->go.since_1_20 ? (guint32) get_u32 (table, at + 36) : 0,
  };
  if (n_programs > PCDATA_INLINE_INDEX && n_data > FUNCDATA_INLINE_TREE) {
    function->inline_program = get_u32 (table, programs + PCDATA_INLINE_INDEX * 4);
    function->inline_tree = get_u32 (table, programs + (n_programs + FUNCDATA_INLINE_TREE) * 4);
  }
  return !table.failed;
}

static EmberLocation
locate (const EmberGoTable *self, const Function *function, guint64 address)
{
  gint32 file =
      ember_pclntab_run_program (&self->go, &function->code, function->file_program, address);
  gint32 line =
      ember_pclntab_run_program (&self->go, &function->code, function->line_program, address);

  if (file < 0 || line <= 0)
    return (EmberLocation){ EMBER_NONE, EMBER_NONE, 0 };

  guint64 name =
      get_u32 (self->table, self->go.units + (function->first_file + (guint32) file) * 4);
  const char *path = ember_reader_get_string (&self->table, self->go.files + name);
  return (EmberLocation){ EMBER_NONE, ember_sink_add_file (self->sink, path), (guint32) line };
}

gboolean
ember_go_table_name (EmberGoTable *self, guint64 address, GArray *chain)
{
  Function function;

  if (!find_function (self, address, &function))
    return FALSE;

  /* From the inside out: an inlined call knows an instruction that stands for its call site. */
  for (gboolean inlined = TRUE; inlined;) {
    EmberLocation location = locate (self, &function, address);
    gint32 call =
        ember_pclntab_run_program (&self->go, &function.code, function.inline_program, address);
    guint64 name = function.name;
    guint32 line = function.line;

    inlined = call >= 0 && chain->len < MAX_INLINE_DEPTH;
    if (inlined) {
      EmberReader tree = self->function_data;
      guint64 at = function.inline_tree + (guint64) call * (self->go.since_1_20 ? 16 : 20);

      name = ember_reader_take_at (&tree, at + (self->go.since_1_20 ? 4 : 12), 4);
      address = function.code.start + ember_reader_take (&tree, 4);
      line = self->go.since_1_20 ? (guint32) ember_reader_take (&tree, 4) : 0;
      if (tree.failed)
        name = G_MAXUINT32;
    }

    const char *text = ember_reader_get_string (&self->table, self->go.names + name);
    if (text == NULL || text[0] == '\0' || location.line == 0) {
      g_array_set_size (chain, 0);
      return FALSE;
    }
    location.function = ember_sink_add_function (self->sink, text, location.file, line);
    g_array_prepend_val (chain, location);
  }
  return TRUE;
}

gboolean
ember_go_table_find_extent (const EmberGoTable *self, guint64 address, guint64 *start, guint64 *end)
{
  Function function;

  if (!find_function (self, address, &function))
    return FALSE;
  *start = function.code.start;
  *end = function.code.end;
  return TRUE;
}
