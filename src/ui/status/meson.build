ui_sources += files(
  'quality-button.c',
  'symbol-job.c',
  'warning-bar.c',
)
