ui_sources += files(
  'call-tree-view.c',
  'cost-table.c',
  'function-table.c',
  'row-model.c',
  'table-cell.c',
)
