ui_sources += files(
  'process-cell.c',
  'process-table.c',
)
