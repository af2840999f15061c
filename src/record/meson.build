record_sources = files(
)

record_uses = [events_dep, ingest_dep, store_dep]
record_dep = declare_dependency(
  link_with: static_library('ember-record', record_sources,
    kwargs: module_options, dependencies: record_uses),
  include_directories: includes,
  dependencies: record_uses,
)
