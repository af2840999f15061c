/* The encodings are those of Intel's Software Developer's Manual, volume 2, chapter 2. */
#include "symbols/x86-recent.h"

#include "symbols/reader.h"

#define MAX_LENGTH 15

typedef enum {
  LEGACY,
  VEX,
  EVEX,
} Scheme;

/* The prefix that is part of the opcode. */
enum {
  NP,
  P66,
  PF3,
  PF2,
};

enum {
  MAP_0F = 1,
  MAP_0F38,
  MAP_0F3A,
};

typedef struct {
  gboolean is_64_bit;
  gboolean is_unusual; /* in its addressing, which is then not spelt */
  Scheme scheme;
  guint prefix, map, opcode, wide;
  guint vector_size; /* in bytes */
  guint mask;
  gboolean zeroing, broadcast;
  guint mod, reg, rm, second; /* registers, with their high bits */
  guint x, b;
  int base, index; /* or -1 */
  guint scale;
  gint64 displacement;
  gboolean is_relative;
  guint immediate;
} Encoding;

/* Operands are letters. In the reg field: "k" a mask, "v" a vector, "g" a general register. In
 * vvvv: "l" a mask, "h" a vector. In r/m: "K" a mask, "V" a vector or memory, "G" a general
 * register, "X" a small vector or one byte of memory. "i" is an immediate. */
typedef struct {
  guint8 scheme, prefix, map, opcode;
  const char *names[2]; /* by the W bit */
  const char *operands;
} Form;

static const Form forms[] = {
  { EVEX, P66, MAP_0F, 0x64, { "vpcmpgtb", "vpcmpgtb" }, "khV" },
  { EVEX, P66, MAP_0F, 0x74, { "vpcmpeqb", "vpcmpeqb" }, "khV" },
  { EVEX, P66, MAP_0F, 0x75, { "vpcmpeqw", "vpcmpeqw" }, "khV" },
  { EVEX, P66, MAP_0F, 0x76, { "vpcmpeqd", NULL }, "khV" },
  { EVEX, P66, MAP_0F, 0xda, { "vpminub", "vpminub" }, "vhV" },
  { EVEX, P66, MAP_0F, 0xf8, { "vpsubb", "vpsubb" }, "vhV" },
  { EVEX, P66, MAP_0F, 0xfc, { "vpaddb", "vpaddb" }, "vhV" },
  { EVEX, P66, MAP_0F38, 0x00, { "vpshufb", "vpshufb" }, "vhV" },
  { EVEX, P66, MAP_0F38, 0x26, { "vptestmb", "vptestmw" }, "khV" },
  { EVEX, P66, MAP_0F38, 0x27, { "vptestmd", "vptestmq" }, "khV" },
  { EVEX, PF3, MAP_0F38, 0x26, { "vptestnmb", "vptestnmw" }, "khV" },
  { EVEX, PF3, MAP_0F38, 0x27, { "vptestnmd", "vptestnmq" }, "khV" },
  { EVEX, P66, MAP_0F38, 0x78, { "vpbroadcastb", NULL }, "vX" },
  { EVEX, P66, MAP_0F3A, 0x1e, { "vpcmpud", "vpcmpuq" }, "khVi" },
  { EVEX, P66, MAP_0F3A, 0x1f, { "vpcmpd", "vpcmpq" }, "khVi" },
  { EVEX, P66, MAP_0F3A, 0x25, { "vpternlogd", "vpternlogq" }, "vhVi" },
  { EVEX, P66, MAP_0F3A, 0x3e, { "vpcmpub", "vpcmpuw" }, "khVi" },
  { EVEX, P66, MAP_0F3A, 0x3f, { "vpcmpb", "vpcmpw" }, "khVi" },
  { VEX, NP, MAP_0F, 0x4b, { "kunpckwd", "kunpckdq" }, "klK" },
  { VEX, PF2, MAP_0F, 0x92, { "kmovd", "kmovq" }, "kG" },
  { VEX, PF2, MAP_0F, 0x93, { "kmovd", "kmovq" }, "gK" },
#define MASK_FORMS(opcode, name, operands)                       \
  { VEX, NP, MAP_0F, opcode, { name "w", name "q" }, operands }, \
  {                                                              \
    VEX, P66, MAP_0F, opcode, { name "b", name "d" }, operands   \
  }
  MASK_FORMS (0x41, "kand", "klK"),
  MASK_FORMS (0x42, "kandn", "klK"),
  MASK_FORMS (0x44, "knot", "kK"),
  MASK_FORMS (0x45, "kor", "klK"),
  MASK_FORMS (0x46, "kxnor", "klK"),
  MASK_FORMS (0x47, "kxor", "klK"),
  MASK_FORMS (0x4a, "kadd", "klK"),
  MASK_FORMS (0x90, "kmov", "kK"),
  MASK_FORMS (0x98, "kortest", "kK"),
  MASK_FORMS (0x99, "ktest", "kK"),
};

static guint
take (EmberReader *reader)
{
  return (guint) ember_reader_take (reader, 1);
}

/* Returns the first byte that is no prefix. */
static guint
read_prefixes (EmberReader *reader, Encoding *e)
{
  for (;;) {
    guint byte = take (reader);

    if (byte == 0x67 && !e->is_64_bit)
      return byte; /* 16-bit addresses have other lengths */

    if (byte == 0xf2 || byte == 0xf3)
      e->prefix = byte == 0xf2 ? PF2 : PF3;
    else if (byte == 0x66)
      e->prefix = MAX (e->prefix, P66);
    else if (byte == 0x64 || byte == 0x65 || byte == 0x67 || byte == 0xf0 || (byte & 0xe7) == 0x26)
      e->is_unusual = TRUE;
    else if (!e->is_64_bit || (byte & 0xf0) != 0x40)
      return byte;
    else {
      e->wide = byte >> 3 & 1;
      e->b = byte & 1;
    }
  }
}

static gboolean
read_legacy_opcode (EmberReader *reader, Encoding *e)
{
  e->map = MAP_0F;
  e->opcode = take (reader);
  if (e->opcode != 0x38 && e->opcode != 0x3a)
    return e->opcode <= 0x01 || e->opcode == 0x0d || (e->opcode & 0xf8) == 0x18 ||
           e->opcode == 0xae || e->opcode == 0xc7;
  e->map = e->opcode == 0x38 ? MAP_0F38 : MAP_0F3A;
  e->opcode = take (reader);
  return TRUE;
}

static gboolean
read_vector_opcode (EmberReader *reader, guint escape, Encoding *e)
{
  guint first = take (reader);
  guint last = escape == 0xc5 ? first & 0x7f : take (reader);
  guint high = e->is_64_bit ? ~first : 0;

  /* Otherwise it is one of the old instructions whose opcodes these took over. */
  if (!e->is_64_bit && first < 0xc0)
    return FALSE;

  e->scheme = escape == 0x62 ? EVEX : VEX;
  e->map = escape == 0xc5 ? MAP_0F : first & (e->scheme == EVEX ? 7 : 0x1f);
  e->reg = high >> 4 & 8;
  e->x = escape != 0xc5 ? high >> 6 & 1 : 0;
  e->b = escape != 0xc5 ? high >> 5 & 1 : 0;
  e->wide = last >> 7;
  e->second = ~last >> 3 & 15;
  e->prefix = last & 3;
  if (e->scheme == EVEX) {
    guint extra = take (reader);

    e->reg |= high & 16;
    e->second |= (~extra & 8) << 1;
    e->vector_size = 16U << (extra >> 5 & 3);
    e->zeroing = extra >> 7 != 0;
    e->broadcast = (extra & 16) != 0;
    e->mask = extra & 7;
  }
  e->opcode = take (reader);
  return e->map >= MAP_0F && e->map <= 7;
}

static void
read_operands (EmberReader *reader, Encoding *e)
{
  guint modrm = take (reader), base = modrm & 7;

  e->mod = modrm >> 6;
  e->reg |= modrm >> 3 & 7;
  e->rm = base | e->b << 3;
  e->index = -1;
  if (e->mod != 3 && base == 4) {
    guint sib = take (reader), index = (sib >> 3 & 7) | e->x << 3;

    e->index = index != 4 ? (int) index : -1;
    e->scale = 1U << (sib >> 6);
    base = sib & 7;
  }

  gboolean has_base = e->mod != 0 || base != 5;
  guint size = e->mod == 1 ? 1 : e->mod == 2 || !has_base ? 4 : 0;
  e->base = has_base ? (int) (base | e->b << 3) : -1;
  e->is_relative = !has_base && (modrm & 7) == 5 && e->is_64_bit;
  if (size > 0)
    e->displacement = (gint64) ember_extend_sign (ember_reader_take (reader, size), size * 8);

  gboolean shuffles =
      (e->opcode & 0xfc) == 0x70 || e->opcode == 0xc2 || (e->opcode >= 0xc4 && e->opcode <= 0xc6);
  if (e->map == MAP_0F3A || (e->map == MAP_0F && shuffles))
    e->immediate = take (reader);
}

static void
append_general (GString *text, guint number, gboolean wide)
{
  static const char *const names[] = { "ax", "cx", "dx", "bx", "sp", "bp", "si", "di" };

  if (number < 8)
    g_string_append_printf (text, "%c%s", wide ? 'r' : 'e', names[number]);
  else
    g_string_append_printf (text, "r%u%s", number, wide ? "" : "d");
}

static void
append_vector (GString *text, guint number, guint size)
{
  g_string_append_printf (text, "%cmm%u", "xyz"[size / 32], number);
}

static void
append_memory (GString *text, const Encoding *e, guint size)
{
  /* EVEX counts a short displacement in operands. */
  gint64 displacement = e->displacement * (e->mod == 1 ? size : 1);

  if (size == 1)
    g_string_append (text, "byte ptr [");
  else
    g_string_append_printf (text, "%cmmword ptr [", "xyz"[size / 32]);
  if (e->is_relative)
    g_string_append (text, "rip");
  else if (e->base >= 0)
    append_general (text, (guint) e->base, e->is_64_bit);
  if (e->index >= 0) {
    g_string_append (text, e->base >= 0 ? " + " : "");
    append_general (text, (guint) e->index, e->is_64_bit);
    if (e->scale > 1)
      g_string_append_printf (text, "*%u", e->scale);
  }
  if (displacement != 0)
    g_string_append_printf (text, " %c 0x%" G_GINT64_MODIFIER "x", displacement < 0 ? '-' : '+',
                            (guint64) ABS (displacement));
  g_string_append_c (text, ']');
}

static void
append_operand (GString *text, const Encoding *e, char kind)
{
  if (kind == 'k' || kind == 'l' || kind == 'K')
    g_string_append_printf (text, "k%u",
                            (kind == 'k'   ? e->reg
                             : kind == 'l' ? e->second
                                           : e->rm) &
                                7);
  else if (kind == 'g' || kind == 'G')
    append_general (text, kind == 'g' ? e->reg : e->rm, e->wide != 0);
  else if (kind == 'v' || kind == 'h')
    append_vector (text, kind == 'v' ? e->reg : e->second, e->vector_size);
  else if (kind == 'i')
    g_string_append_printf (text, e->immediate > 9 ? "0x%x" : "%u", e->immediate);
  else if (e->mod == 3)
    append_vector (text, e->rm | e->x << 4, kind == 'V' ? e->vector_size : 16);
  else
    append_memory (text, e, kind == 'V' ? e->vector_size : 1);
}

static void
spell_form (GString *text, const Encoding *e, const Form *form)
{
  static const char *const conditions[8] = { "eq", "lt", "le", NULL, "neq", "nlt", "nle", NULL };
  const char *name = form->names[e->wide];
  gsize n = strlen (form->operands);

  if (name == NULL || e->is_unusual || e->broadcast || e->vector_size > 64 ||
      (e->scheme == VEX && e->mod != 3))
    return;

  g_string_append (text, name);
  if (g_str_equal (form->operands, "khVi") && e->immediate < 8 &&
      conditions[e->immediate] != NULL) {
    g_string_insert (text, sizeof "vpcmp" - 1, conditions[e->immediate]);
    n--;
  }
  for (gsize i = 0; i < n; i++) {
    append_operand (g_string_append (text, i > 0 ? ", " : " "), e, form->operands[i]);
    if (i == 0 && e->mask != 0)
      g_string_append_printf (text, " {k%u}%s", e->mask, e->zeroing ? " {z}" : "");
  }
}

static void
spell_legacy (GString *text, const Encoding *e)
{
  if (e->map != MAP_0F || e->mod != 3)
    return;
  if (e->prefix == NP && e->opcode == 0x01 && e->reg == 5 && (e->rm == 6 || e->rm == 7))
    g_string_append (text, e->rm == 6 ? "rdpkru" : "wrpkru");
  if (e->prefix == PF3 &&
      ((e->opcode == 0x1e && e->reg == 1) || (e->opcode == 0xae && e->reg == 5))) {
    g_string_append_printf (text, "%sssp%c ", e->opcode == 0x1e ? "rd" : "inc",
                            e->wide ? 'q' : 'd');
    append_general (text, e->rm, e->wide != 0);
  }
}

/* Returns the length, or 0. */
static gsize
read_instruction (const guint8 *bytes, gsize size, Encoding *e)
{
  EmberReader reader = { .bytes = bytes, .size = MIN (size, MAX_LENGTH) };
  guint escape = read_prefixes (&reader, e);

  if (escape == 0x0f ? !read_legacy_opcode (&reader, e)
                     : (escape != 0x62 && escape != 0xc4 && escape != 0xc5) ||
                           !read_vector_opcode (&reader, escape, e))
    return 0;
  /* vzeroupper has no operands. */
  if (e->scheme != VEX || e->map != MAP_0F || e->opcode != 0x77)
    read_operands (&reader, e);
  return reader.failed ? 0 : reader.at;
}

gsize
ember_x86_decode_recent (const guint8 *bytes, gsize size, gboolean is_64_bit, char *text,
                         gsize text_size)
{
  Encoding e = { .is_64_bit = is_64_bit };
  gsize length = read_instruction (bytes, size, &e);

  text[0] = '\0';
  if (length == 0)
    return 0;

  g_autoptr (GString) spelt = g_string_new (NULL);
  if (e.scheme == LEGACY)
    spell_legacy (spelt, &e);
  for (const Form *form = forms; form < forms + G_N_ELEMENTS (forms); form++)
    if (form->scheme == e.scheme && form->prefix == e.prefix && form->map == e.map &&
        form->opcode == e.opcode)
      spell_form (spelt, &e, form);
  g_strlcpy (text, spelt->str, text_size);
  return length;
}

void
ember_x86_mend_index (const guint8 *bytes, gsize size, gboolean is_64_bit, char *text,
                      gsize text_size)
{
  const char *open = strchr (text, '['), *vector = open != NULL ? strstr (open, "mm") : NULL;
  Encoding e = { .is_64_bit = is_64_bit };

  if (vector == NULL || vector > open + strcspn (open, "]") || strstr (text, "gather") != NULL ||
      strstr (text, "scatter") != NULL || read_instruction (bytes, size, &e) == 0)
    return;

  g_autoptr (GString) mended = g_string_new_len (text, vector - 1 - text);
  if (e.index >= 0)
    append_general (mended, (guint) e.index, is_64_bit);
  else if (g_str_has_suffix (mended->str, " + "))
    g_string_truncate (mended, mended->len - strlen (" + "));
  g_string_append (mended, vector + strspn (vector, "m0123456789"));
  g_strlcpy (text, mended->str, text_size);
}
