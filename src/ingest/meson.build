ingest_sources = files(
  'address-space.c',
  'blocks.c',
  'heap.c',
  'images.c',
  'ingest.c',
  'meters.c',
  'paths.c',
  'scheduler.c',
  'stacks.c',
  'sysprof/frame.c',
  'sysprof/timeline.c',
  'tasks.c',
  'waits.c',
  'wakings.c',
)

ingest_uses = [perf_dep, unwind_dep, profile_dep]
ingest_dep = declare_dependency(
  link_with: static_library('ember-ingest', ingest_sources,
    kwargs: module_options, dependencies: ingest_uses),
  include_directories: includes,
  dependencies: ingest_uses,
)
