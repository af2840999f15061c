import_sources = files(
  'decompress.c',
  'import.c',
  'input.c',
)

import_uses = [ingest_dep, symbols_dep, dependency('libzstd')]
import_dep = declare_dependency(
  link_with: static_library('ember-import', import_sources,
    kwargs: module_options, dependencies: import_uses),
  include_directories: includes,
  dependencies: import_uses,
)
