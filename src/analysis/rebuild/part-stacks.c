/* Makes stacks again from the paths that the transforms have left. */
#include "analysis/rebuild/part.h"

void
ember_name_map_init (EmberNameMap *map, const EmberNames *from, EmberNames *to)
{
  *map = (EmberNameMap){ from, to, g_new0 (guint32, from->n_functions),
                         g_new0 (guint32, from->n_files) };
}

void
ember_name_map_clear (EmberNameMap *map)
{
  g_clear_pointer (&map->functions, g_free);
  g_clear_pointer (&map->files, g_free);
}

EmberModuleId
ember_part_copy_module (EmberPart *part, EmberModuleId module)
{
  if (part->modules[module] == 0)
    part->modules[module] = 1 + ember_builder_add_module (part->builder, part->from, module);
  return part->modules[module] - 1;
}

static EmberFileId
copy_file (EmberNameMap *map, EmberFileId file)
{
  if (file != EMBER_NONE && map->files[file] == 0)
    map->files[file] = 1 + ember_names_add_file (map->to, map->from->files[file]);
  return file != EMBER_NONE ? map->files[file] - 1 : EMBER_NONE;
}

EmberFunctionId
ember_part_copy_function (EmberPart *part, EmberNameMap *map, EmberFunctionId id)
{
  if (map->functions[id] == 0) {
    EmberFunction function = map->from->functions[id];

    function.module = ember_part_copy_module (part, function.module);
    function.file = copy_file (map, function.file);
    map->functions[id] = 1 + ember_names_add_function (map->to, &function);
  }
  return map->functions[id] - 1;
}

void
ember_part_copy_location (EmberPart *part, EmberNameMap *map, const EmberLocation *location)
{
  EmberLocation copy = { ember_part_copy_function (part, map, location->function),
                         copy_file (map, location->file), location->line };

  g_array_append_val (part->chain, copy);
}

/* @calls are @n paths that end in the same old frame, the innermost first. */
static EmberFrameId
copy_frame (EmberPart *part, const EmberNodeId *calls, guint32 n)
{
  const EmberNames *names = part->from->names;
  const EmberNode *nodes = part->paths.paths.nodes;
  EmberFrameId old = part->frame_of_location[nodes[calls[0]].subject];
  gboolean is_whole = n == names->chain_start[old + 1] - names->chain_start[old];

  if (is_whole && part->whole_frames[old] != 0)
    return part->whole_frames[old] - 1;

  EmberFrame frame = part->from->frames[old];
  frame.module = ember_part_copy_module (part, frame.module);
  g_array_set_size (part->chain, 0);
  for (guint32 i = n; i-- > 0;)
    ember_part_copy_location (part, &part->names, &names->locations[nodes[calls[i]].subject]);

  EmberFrameId id = ember_builder_add_frame (part->builder, frame,
                                             &g_array_index (part->chain, EmberLocation, 0), n);
  part->frame_is_used[old] = TRUE;
  if (is_whole)
    part->whole_frames[old] = id + 1;
  return id;
}

/* Whether the call that @path ends in was inlined into the one before it. */
static gboolean
continues_frame (const EmberPart *part, EmberNodeId path)
{
  const EmberNode *node = &part->paths.paths.nodes[path];
  guint32 outer = part->paths.paths.nodes[node->parent].subject;

  return node->parent != EMBER_ROOT_NODE && outer < node->subject &&
         part->frame_of_location[outer] == part->frame_of_location[node->subject];
}

static void
copy_upright (EmberPart *part, EmberNodeId path)
{
  const EmberNode *nodes = part->paths.paths.nodes;
  gboolean within_frame = FALSE;

  g_array_set_size (part->pending, 0);
  for (; path != EMBER_ROOT_NODE && (within_frame || part->stack_of_path[path] == 0);
       path = nodes[path].parent) {
    g_array_append_val (part->pending, path);
    within_frame = continues_frame (part, path);
  }

  const EmberNodeId *calls = &g_array_index (part->pending, EmberNodeId, 0);
  EmberStackId stack = path != EMBER_ROOT_NODE ? part->stack_of_path[path] - 1 : EMBER_NONE;
  for (guint32 end = part->pending->len, first; end > 0; end = first) {
    for (first = end - 1; first > 0 && continues_frame (part, calls[first - 1]);)
      first--;
    stack = ember_profile_add_stack (part->builder->profile, stack,
                                     copy_frame (part, calls + first, end - first));
    part->stack_of_path[calls[first]] = stack + 1;
  }
}

/* A caller cannot be inlined into what it calls, so each call is a frame. */
static void
copy_inverted (EmberPart *part, EmberNodeId leaf)
{
  EmberStackId stack = EMBER_NONE;

  for (EmberNodeId path = leaf; path != EMBER_ROOT_NODE;
       path = part->paths.paths.nodes[path].parent)
    stack = ember_profile_add_stack (part->builder->profile, stack, copy_frame (part, &path, 1));
  part->stack_of_path[leaf] = stack + 1;
}

EmberStackId
ember_part_copy_stack (EmberPart *part, EmberStackId stack)
{
  EmberNodeId path = part->paths.path_of_stack[stack];

  if (path == EMBER_NONE)
    return EMBER_NONE;
  if (part->stack_of_path[path] == 0)
    (part->query->inverted ? copy_inverted : copy_upright) (part, path);
  return part->stack_of_path[path] - 1;
}
