export_sources = files(
  'csv.c',
  'export.c',
  'firefox-tables.c',
  'firefox.c',
  'folded.c',
  'pprof.c',
  'protobuf.c',
  'quoting.c',
  'sheets/sheet.c',
  'sheets/tree-view.c',
  'sheets/views.c',
  'speedscope.c',
  'svg.c',
  'thread-samples.c',
)
export_sources += gnome.compile_resources('assets', 'assets.xml', c_name: 'ember_export')

export_uses = [analysis_dep, store_dep]
export_dep = declare_dependency(
  link_with: static_library('ember-export', export_sources,
    kwargs: module_options, dependencies: export_uses),
  include_directories: includes,
  dependencies: export_uses,
)
