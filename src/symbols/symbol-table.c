#include "symbols/symbol-table.h"

#include <lzma.h>
#include <string.h>

#include "binary/sections.h"
#include "symbols/demangle.h"
#include "symbols/ranges.h"

#define MAX_MINI_DEBUG_SIZE (256 << 20)
#define VERSION_HIDDEN 0x8000

struct _EmberSymbolTable {
  GArray *symbols;
  EmberRanges sized;
  EmberRanges labels; /* each to the end of its section */
  gboolean full;
  GHashTable *public_names; /* from the stem of an internal alias to the symbol that won */
  GHashTable *originals;    /* from the stem of a copy to its symbols; made on first need */
  GByteArray *mini_debug_image;
  Elf *mini_debug;
};

static EmberSymbol *
symbol_of (const EmberSymbolTable *table, const EmberRange *range)
{
  return range != NULL ? &g_array_index (table->symbols, EmberSymbol, range->value) : NULL;
}

/* "malloc" before "__libc_malloc", "free" before the obsolete "cfree", the global "strchr" before
 * the weak "index", and "open" before "open64". */
static guint32
rank_symbol (const GElf_Sym *symbol, const char *name, gboolean obsolete)
{
  guint binding = GELF_ST_BIND (symbol->st_info);
  gsize length = strcspn (name, "@");
  guint32 rank = MIN (ember_symbol_count_underscores (name), 3);

  obsolete |= name[length] == '@' && name[length + 1] != '@';
  rank = rank << 1 | (obsolete ? 1 : 0);
  rank = rank << 2 | (binding == STB_LOCAL ? 2 : binding == STB_WEAK ? 1 : 0);
  return rank << 16 | (guint32) MIN (length, G_MAXUINT16);
}

/* Where the section of @symbol ends, if it is code; or 0. */
static guint64
find_code_end (Elf *elf, const GElf_Sym *symbol)
{
  GElf_Shdr header;

  if (symbol->st_shndx == SHN_XINDEX)
    return symbol->st_value + symbol->st_size;
  if (gelf_getshdr (elf_getscn (elf, symbol->st_shndx), &header) == NULL ||
      (header.sh_flags & SHF_EXECINSTR) == 0 || symbol->st_value < header.sh_addr)
    return 0;
  return header.sh_addr + header.sh_size;
}

/* rustc and link-time optimisation spread a function's copies over units with made-up names. */
static gboolean
is_source_file (const char *name)
{
  return strchr (name, '.') != NULL && strstr (name, "-cgu.") == NULL &&
         !g_str_has_suffix (name, ".o");
}

static gboolean
read_symbols (EmberSymbolTable *table, Elf *elf, const char *section_name)
{
  GElf_Shdr header;
  GElf_Sym symbol;
  Elf_Data *data = ember_elf_read_section (elf, section_name, &header);
  const char *file = NULL;

  if (data == NULL)
    return FALSE;

  Elf_Data *versions =
      header.sh_type == SHT_DYNSYM ? ember_elf_read_section (elf, ".gnu.version", NULL) : NULL;
  for (int i = 1; gelf_getsym (data, i, &symbol) != NULL; i++) {
    guint type = GELF_ST_TYPE (symbol.st_info);
    if (type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE && type != STT_FILE)
      continue;

    const char *name = elf_strptr (elf, header.sh_link, symbol.st_name);
    if (type == STT_FILE)
      file = name != NULL && is_source_file (name) ? name : NULL;

    /* "$x" marks code on arm64, and ".L" starts an assembler's own labels. */
    guint64 code_end = find_code_end (elf, &symbol);
    if (type == STT_FILE || code_end == 0 || name == NULL || name[0] == '\0' ||
        (type == STT_NOTYPE && (name[0] == '$' || name[0] == '.')))
      continue;

    GElf_Versym version = 0;
    gboolean is_static = GELF_ST_BIND (symbol.st_info) == STB_LOCAL &&
                         GELF_ST_VISIBILITY (symbol.st_other) == STV_DEFAULT;
    if (versions != NULL)
      gelf_getversym (versions, i, &version);

    EmberSymbol entry = {
      .start = symbol.st_value,
      .size = symbol.st_size,
      .name = name,
      .file = is_static ? file : NULL,
      .rank = rank_symbol (&symbol, name, (version & VERSION_HIDDEN) != 0),
      .exported = GELF_ST_BIND (symbol.st_info) != STB_LOCAL,
      .function = EMBER_NONE,
    };
    if (entry.size > 0)
      ember_ranges_add (&table->sized, entry.start, entry.start + entry.size, table->symbols->len);
    else
      ember_ranges_add (&table->labels, entry.start, code_end, table->symbols->len);
    g_array_append_val (table->symbols, entry);
  }
  return TRUE;
}

static GByteArray *
decompress_xz (const Elf_Data *data)
{
  g_autoptr (GByteArray) image = g_byte_array_new ();
  lzma_stream stream = LZMA_STREAM_INIT;
  lzma_ret result = lzma_stream_decoder (&stream, MAX_MINI_DEBUG_SIZE, 0);
  guint8 block[1 << 16];

  stream.next_in = data->d_buf;
  stream.avail_in = data->d_size;
  while (result == LZMA_OK && image->len < MAX_MINI_DEBUG_SIZE) {
    stream.next_out = block;
    stream.avail_out = sizeof block;
    result = lzma_code (&stream, LZMA_FINISH);
    g_byte_array_append (image, block, (guint) (sizeof block - stream.avail_out));
  }
  lzma_end (&stream);
  return result == LZMA_STREAM_END && image->len > 0 ? g_steal_pointer (&image) : NULL;
}

/* MiniDebugInfo is a compressed ELF file with the symbols that .dynsym lacks. */
static gboolean
read_mini_debug (EmberSymbolTable *table, Elf *binary)
{
  Elf_Data *data = ember_elf_read_section (binary, ".gnu_debugdata", NULL);

  if (data == NULL || (table->mini_debug_image = decompress_xz (data)) == NULL)
    return FALSE;
  table->mini_debug =
      elf_memory ((char *) table->mini_debug_image->data, table->mini_debug_image->len);
  return read_symbols (table, table->mini_debug, ".symtab");
}

static gboolean
is_better (const EmberSymbol *a, const EmberSymbol *b)
{
  return a->rank != b->rank ? a->rank < b->rank : strcmp (a->name, b->name) < 0;
}

static char *
copy_stem (const char *name)
{
  return g_strndup (name, ember_symbol_get_stem_length (name));
}

/* Points the ranges of all aliases at the best of them. */
static void
choose_aliases (EmberSymbolTable *table, EmberRanges *ranges)
{
  ember_ranges_sort (ranges);

  for (guint32 first = 0, end; first < ranges->len; first = end) {
    EmberRange *items = ranges->items;
    EmberRange best = items[first];

    for (end = first + 1;
         end < ranges->len && items[end].start == best.start && items[end].end == best.end; end++)
      if (is_better (symbol_of (table, &items[end]), symbol_of (table, &best)))
        best = items[end];

    /* Only a name that marks itself as internal gives way elsewhere too: other aliases may be
     * distinct functions that the linker folded. */
    const char *winner = symbol_of (table, &best)->name;
    for (guint32 i = first; i < end; i++) {
      const char *name = symbol_of (table, &items[i])->name;

      if (items[i].value != best.value && ember_symbol_count_underscores (name) > 0 &&
          name[ember_symbol_get_stem_length (name)] != '.')
        g_hash_table_insert (table->public_names, copy_stem (name), (gpointer) winner);
      items[i].value = best.value;
    }
  }
}

EmberSymbolTable *
ember_symbol_table_new (Elf *binary, Elf *debug_file)
{
  EmberSymbolTable *table = g_new0 (EmberSymbolTable, 1);

  table->symbols = g_array_new (FALSE, FALSE, sizeof (EmberSymbol));
  table->public_names = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  table->full =
      read_symbols (table, debug_file, ".symtab") || read_symbols (table, binary, ".symtab");
  if (!table->full) {
    table->full = read_mini_debug (table, binary);
    read_symbols (table, binary, ".dynsym");
  }
  choose_aliases (table, &table->sized);
  choose_aliases (table, &table->labels);
  return table;
}

void
ember_symbol_table_free (EmberSymbolTable *table)
{
  g_array_unref (table->symbols);
  ember_ranges_clear (&table->sized);
  ember_ranges_clear (&table->labels);
  g_hash_table_unref (table->public_names);
  g_clear_pointer (&table->originals, g_hash_table_unref);
  elf_end (table->mini_debug);
  g_clear_pointer (&table->mini_debug_image, g_byte_array_unref);
  g_free (table);
}

gboolean
ember_symbol_table_is_full (const EmberSymbolTable *table)
{
  return table->full;
}

EmberSymbol *
ember_symbol_table_find (EmberSymbolTable *table, guint64 address)
{
  return symbol_of (table, ember_ranges_find (&table->sized, address));
}

EmberSymbol *
ember_symbol_table_find_label (EmberSymbolTable *table, guint64 address)
{
  const EmberRange *label = ember_ranges_find_before (&table->labels, address);
  const EmberRange *sized = ember_ranges_find_before (&table->sized, address);

  if (label == NULL || address >= label->end || (sized != NULL && sized->end > label->start))
    return NULL;
  return symbol_of (table, label);
}

guint64
ember_symbol_table_find_end_before (const EmberSymbolTable *table, guint64 address)
{
  const EmberRange *range = ember_ranges_find_before (&table->sized, address);

  while (range != NULL && range->outer != EMBER_NONE)
    range = &table->sized.items[range->outer];
  return range != NULL && range->end <= address ? range->end : 0;
}

guint64
ember_symbol_table_find_start_after (const EmberSymbolTable *table, guint64 address)
{
  return MIN (ember_ranges_find_start_after (&table->sized, address),
              ember_ranges_find_start_after (&table->labels, address));
}

char *
ember_symbol_table_present (const EmberSymbolTable *table, const char *name)
{
  g_autofree char *stem = copy_stem (name);
  const char *public_name = g_hash_table_lookup (table->public_names, stem);

  return ember_demangle (public_name != NULL ? public_name : stem);
}

static gboolean
is_copy (const EmberSymbol *symbol)
{
  return symbol->name[ember_symbol_get_stem_length (symbol->name)] == '.';
}

static void
index_originals (EmberSymbolTable *table)
{
  EmberSymbol *symbols = &g_array_index (table->symbols, EmberSymbol, 0);

  table->originals =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_ptr_array_unref);
  for (guint i = 0; i < table->symbols->len; i++)
    if (symbols[i].file != NULL && is_copy (&symbols[i]))
      g_hash_table_insert (table->originals, copy_stem (symbols[i].name), g_ptr_array_new ());

  g_autoptr (GString) name = g_string_new (NULL);
  for (guint i = 0; i < table->symbols->len; i++) {
    g_string_truncate (g_string_assign (name, symbols[i].name), strcspn (symbols[i].name, "@"));

    GPtrArray *originals = g_hash_table_lookup (table->originals, name->str);
    if (originals != NULL)
      g_ptr_array_add (originals, &symbols[i]);
  }
}

/* A copy is always static, even of a function that is not: it goes with its original. */
static const char *
find_file (EmberSymbolTable *table, const EmberSymbol *symbol)
{
  if (symbol->file == NULL || !is_copy (symbol))
    return symbol->file;
  if (table->originals == NULL)
    index_originals (table);

  g_autofree char *stem = copy_stem (symbol->name);
  GPtrArray *originals = g_hash_table_lookup (table->originals, stem);
  const char *file = symbol->file;
  for (guint i = 0; i < originals->len; i++) {
    const EmberSymbol *original = originals->pdata[i];

    if (original->file == NULL) {
      file = NULL;
    } else if (strcmp (original->file, symbol->file) == 0) {
      const EmberSymbol *best_alias = ember_symbol_table_find (table, original->start);
      return best_alias != NULL ? best_alias->file : original->file;
    }
  }
  return file;
}

/* Link-time optimisation drops the files of static functions, and numbers namesakes instead. */
static guint64
find_namesake_number (const char *name)
{
  const char *suffix = strstr (name, ".lto_priv.");

  return suffix != NULL ? g_ascii_strtoull (suffix + strlen (".lto_priv."), NULL, 10) : 0;
}

EmberFunctionId
ember_symbol_table_get_function (EmberSymbolTable *table, EmberSymbol *symbol,
                                 const EmberSink *sink)
{
  if (symbol->function != EMBER_NONE)
    return symbol->function;

  g_autofree char *plain = ember_symbol_table_present (table, symbol->name);
  guint64 number = find_namesake_number (symbol->name);
  g_autofree char *numbered =
      number > 0 ? g_strdup_printf ("%s #%" G_GUINT64_FORMAT, plain, number + 1) : NULL;
  EmberFileId file = ember_sink_add_file (sink, find_file (table, symbol));

  symbol->function = ember_sink_add_function (sink, numbered ? numbered : plain, file, 0);
  return symbol->function;
}
