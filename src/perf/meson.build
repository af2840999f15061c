perf_sources = files(
  'order.c',
  'record.c',
  'ring.c',
)

perf_uses = [gio]
perf_dep = declare_dependency(
  link_with: static_library('ember-perf', perf_sources,
    kwargs: module_options, dependencies: perf_uses),
  include_directories: includes,
  dependencies: perf_uses,
)
