perf_sources = files(
  'catalog/entry.c',
  'catalog/events.c',
  'catalog/explain.c',
  'catalog/generic.c',
  'catalog/list.c',
  'catalog/model.c',
  'catalog/pmus.c',
  'catalog/ranges.c',
  'catalog/syntax.c',
  'catalog/tracepoints.c',
  'order.c',
  'record.c',
  'ring.c',
)

perf_uses = [events_dep, cc.find_library('pfm', has_headers: 'perfmon/pfmlib.h'), gio]
perf_dep = declare_dependency(
  link_with: static_library('ember-perf', perf_sources,
    kwargs: module_options, dependencies: perf_uses),
  include_directories: includes,
  dependencies: perf_uses,
)
