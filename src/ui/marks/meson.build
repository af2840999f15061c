ui_sources += files(
  'mark-table.c',
  'marks-view.c',
)
