ui_sources += files(
  'capture-page.c',
  'filter-bar.c',
  'metric-switcher.c',
  'workspace.c',
)
