ui_sources += files(
  'application.c',
  'compat.c',
  'settings.c',
  'widgets.c',
  'window-files.c',
  'window-recording.c',
  'window-runs.c',
  'window.c',
)
