analysis_sources = files(
  'breakdown.c',
  'call-paths.c',
  'call-tree.c',
  'counters.c',
  'find-functions.c',
  'format.c',
  'functions.c',
  'heap.c',
  'health.c',
  'invert.c',
  'large.c',
  'marks.c',
  'nodes.c',
  'overview.c',
  'processes.c',
  'quality.c',
  'query.c',
  'ratios.c',
  'import-remedies.c',
  'remedies.c',
  'rewrite.c',
  'rows.c',
  'samples.c',
  'search.c',
  'shape.c',
  'sites.c',
  'text.c',
  'totals.c',
  'tracks.c',
  'transform.c',
  'tree-text.c',
)
subdir('compare')
subdir('layout')
subdir('rebuild')
subdir('waits')

analysis_uses = [profile_dep, libm]
analysis_dep = declare_dependency(
  link_with: static_library('ember-analysis', analysis_sources,
    kwargs: module_options, dependencies: analysis_uses),
  include_directories: includes,
  dependencies: analysis_uses,
)
