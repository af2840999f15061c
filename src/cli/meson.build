cli_sources = files(
  'command.c',
  'export.c',
  'info.c',
  'input.c',
  'interrupt.c',
  'main.c',
  'output.c',
  'query-options.c',
  'report/report.c',
  'report/sheet.c',
  'report/tree-view.c',
  'report/views.c',
  'summary.c',
  'table.c',
)

emberline = executable('emberline', cli_sources,
  kwargs: module_options, dependencies: document_dep, install: document_sources.length() > 0,
  build_by_default: document_sources.length() > 0)
