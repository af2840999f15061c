ui_sources += files(
  'change-legend.c',
  'compare-page.c',
  'headline.c',
  'line-table.c',
)
