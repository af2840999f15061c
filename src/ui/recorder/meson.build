ui_sources += files(
  'event-picker.c',
  'live-recording.c',
  'output-pipe.c',
  'output-view.c',
  'process-picker.c',
  'recent-list.c',
  'request.c',
  'start-page.c',
  'unsaved-list.c',
)
