import_sources = files(
  'decompress.c',
  'import.c',
  'input.c',
  'perf-data/command.c',
  'perf-data/event-name.c',
  'perf-data/feed.c',
  'perf-data/header.c',
  'perf-data/kernel.c',
  'perf-data/machine.c',
  'perf-data/perf-data.c',
  'perf-data/queue.c',
  'perf-data/stream.c',
  'perf-data/switches.c',
  'perf-data/tracepoints.c',
)

import_uses = [ingest_dep, symbols_dep, dependency('libzstd')]
import_dep = declare_dependency(
  link_with: static_library('ember-import', import_sources,
    kwargs: module_options, dependencies: import_uses),
  include_directories: includes,
  dependencies: import_uses,
)
