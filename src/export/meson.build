export_sources = files(
  'export.c',
  'folded.c',
)

export_uses = [analysis_dep]
export_dep = declare_dependency(
  link_with: static_library('ember-export', export_sources,
    kwargs: module_options, dependencies: export_uses),
  include_directories: includes,
  dependencies: export_uses,
)
