ui_sources += files(
  'capture-page.c',
  'chip-strip.c',
  'filter-bar.c',
  'metric-switcher.c',
  'summary-bar.c',
  'workspace.c',
)
