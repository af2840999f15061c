cli_sources = files(
  'command.c',
  'diff/diff.c',
  'diff/print.c',
  'doctor.c',
  'export.c',
  'info.c',
  'input.c',
  'interrupt.c',
  'main.c',
  'output.c',
  'query-options.c',
  'query.c',
  'record.c',
  'report/report.c',
  'report/sheet.c',
  'report/tree-view.c',
  'report/views.c',
  'summary.c',
  'table.c',
)

emberline = executable('emberline', cli_sources,
  kwargs: module_options, dependencies: document_dep, install: true)
