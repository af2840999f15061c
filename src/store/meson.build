store_sources = files(
  'bulk-embedded.c',
  'bulk-names.c',
  'bulk-tracks.c',
  'bulk.c',
  'chunks.c',
  'database.c',
  'draft.c',
  'flat-tables.c',
  'guard.c',
  'pages.c',
  'reader.c',
  'revision.c',
  'rows.c',
  'sql.c',
  'vfs.c',
  'writer.c',
)

store_uses = [profile_dep, dependency('sqlite3'), dependency('libzstd')]
store_dep = declare_dependency(
  link_with: static_library('ember-store', store_sources,
    kwargs: module_options, dependencies: store_uses),
  include_directories: includes,
  dependencies: store_uses,
)
