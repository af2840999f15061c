#include "import/perf-script/stacks.h"

#include "import/perf-script/lines.h"
#include "ingest/digest.h"

/* What one line says. */
typedef struct {
  guint64 address;
  const char *symbol;
  EmberModuleId module;
  EmberFrameId alone; /* with no source and nothing inlined; EMBER_NONE until needed */
  gboolean has_module;
  gboolean is_inlined;
} Site;

/* Without padding, for its digest. */
typedef struct {
  guint32 site;
  EmberFileId file;
  guint32 line;
  gboolean is_inlined;
} Frame;

struct _EmberScriptStacks {
  EmberProfile *profile;
  EmberFrames *frames;
  EmberDigest seed;
  EmberPairIndex known_sites;
  EmberPairIndex known_stacks;
  GArray *sites;
  GStringChunk *symbols;
  GArray *chain;

  Frame *stack; /* from the leaf up */
  gsize depth;
  gsize capacity;
  gboolean has_module;
};

EmberScriptStacks *
ember_script_stacks_new (EmberProfile *profile, EmberFrames *frames)
{
  EmberScriptStacks *self = g_new (EmberScriptStacks, 1);

  *self = (EmberScriptStacks){ .profile = profile,
                               .frames = frames,
                               .seed = ember_digest_new_seed (),
                               .sites = g_array_new (FALSE, FALSE, sizeof (Site)),
                               .symbols = g_string_chunk_new (4096),
                               .chain = g_array_new (FALSE, FALSE, sizeof (EmberLocation)) };
  return self;
}

void
ember_script_stacks_free (EmberScriptStacks *self)
{
  ember_pair_index_clear (&self->known_sites);
  ember_pair_index_clear (&self->known_stacks);
  g_array_unref (self->sites);
  g_string_chunk_free (self->symbols);
  g_array_unref (self->chain);
  g_free (self->stack);
  g_free (self);
}

void
ember_script_stacks_begin (EmberScriptStacks *self)
{
  self->depth = 0;
  self->has_module = FALSE;
}

gsize
ember_script_stacks_get_depth (const EmberScriptStacks *self)
{
  return self->depth;
}

gboolean
ember_script_stacks_has_module (const EmberScriptStacks *self)
{
  return self->has_module;
}

static void
add_site (EmberScriptStacks *self, const EmberScriptFrame *parsed)
{
  /* perf knows no module for the kernel when its symbols are hidden. */
  const char *path = parsed->module != NULL ? parsed->module : "";
  if (parsed->address >> 48 == 0xffff && parsed->address < (guint64) -4096 &&
      (*path == '\0' || g_str_equal (path, "[unknown]")))
    path = EMBER_KERNEL_PATH;

  /* Without modules, the address is all that tells frames without symbols apart. */
  g_autofree char *number = *parsed->symbol == '\0' && parsed->module == NULL && *path == '\0'
                                ? g_strdup_printf ("0x%" G_GINT64_MODIFIER "x", parsed->address)
                                : NULL;
  Site site = {
    .address = parsed->address,
    .symbol = g_string_chunk_insert_const (self->symbols, number != NULL ? number : parsed->symbol),
    .module = ember_frames_add_module (self->frames, path, NULL),
    .alone = EMBER_NONE,
    .has_module = parsed->module != NULL,
    .is_inlined = parsed->is_inlined,
  };
  g_array_append_val (self->sites, site);
}

gboolean
ember_script_stacks_add_frame (EmberScriptStacks *self, char *line, gboolean needs_module)
{
  EmberDigest digest = ember_digest_add_bytes (self->seed, line, strlen (line));
  guint32 id = ember_digest_find (&self->known_sites, digest);

  if (id == EMBER_NONE || needs_module) {
    EmberScriptFrame parsed;

    ember_script_parse_frame (line, &parsed);
    if (needs_module && parsed.module == NULL && !parsed.is_inlined)
      return FALSE;
    id = ember_digest_intern (&self->known_sites, digest, self->sites->len);
    if (id == self->sites->len)
      add_site (self, &parsed);
  }

  const Site *site = &g_array_index (self->sites, Site, id);
  if (self->depth == self->capacity) {
    self->capacity = MAX (64, 2 * self->capacity);
    self->stack = g_renew (Frame, self->stack, self->capacity);
  }
  self->stack[self->depth++] = (Frame){ id, EMBER_NONE, 0, site->is_inlined };
  self->has_module |= site->has_module;
  return TRUE;
}

gboolean
ember_script_stacks_add_source (EmberScriptStacks *self, char *line)
{
  EmberScriptSource source;

  if (self->depth == 0 || !ember_script_parse_source (line, &source))
    return FALSE;

  Frame *frame = &self->stack[self->depth - 1];
  frame->file = source.line != 0 ? ember_frames_add_file (self->frames, source.file) : EMBER_NONE;
  frame->line = source.line;
  frame->is_inlined |= source.is_inlined;
  return TRUE;
}

static Site *
get_site (const EmberScriptStacks *self, const Frame *frame)
{
  return &g_array_index (self->sites, Site, frame->site);
}

/* Of @holder, and the @n_inlined before it. */
static EmberFrameId
add_frame (EmberScriptStacks *self, const Frame *holder, gsize n_inlined)
{
  Site *outermost = get_site (self, holder);
  gboolean is_alone = n_inlined == 0 && holder->line == 0;

  if (is_alone && outermost->alone != EMBER_NONE)
    return outermost->alone;

  g_array_set_size (self->chain, 0);
  for (gsize i = 0; i <= n_inlined; i++) {
    const Frame *frame = holder - i;
    const Site *site = get_site (self, frame);
    EmberLocation place = {
      *site->symbol != '\0'
          ? ember_frames_add_symbol (self->frames, outermost->module, site->symbol, EMBER_NONE, 0)
          : ember_frames_add_stand_in (self->frames, outermost->module, site->address),
      frame->file, frame->line
    };

    g_array_append_val (self->chain, place);
  }

  EmberFrameId id =
      ember_frames_add (self->frames, (EmberLocation *) self->chain->data, self->chain->len);
  if (is_alone)
    outermost->alone = id;
  return id;
}

/* Inlined functions come before the one that holds them, and have its address. */
EmberStackId
ember_script_stacks_build (EmberScriptStacks *self)
{
  EmberDigest digest =
      ember_digest_add_bytes (self->seed, self->stack, self->depth * sizeof (Frame));
  EmberStackId stack = ember_digest_find (&self->known_stacks, digest);

  if (stack != EMBER_NONE)
    return stack;
  if (self->depth == 0)
    stack = ember_profile_add_stack (self->profile, stack, ember_frames_add_unknown (self->frames));

  for (gsize end = self->depth, first; end > 0; end = first) {
    const Frame *holder = &self->stack[end - 1];

    for (first = end - 1;
         first > 0 && self->stack[first - 1].is_inlined &&
         get_site (self, &self->stack[first - 1])->address == get_site (self, holder)->address;)
      first--;
    stack =
        ember_profile_add_stack (self->profile, stack, add_frame (self, holder, end - 1 - first));
  }
  return ember_digest_intern (&self->known_stacks, digest, stack);
}
