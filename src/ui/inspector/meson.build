ui_sources += files(
  'cost-list.c',
  'inspection.c',
  'inspector.c',
)
