ui_sources += files(
  'lane-paint.c',
  'lane-source.c',
  'lane-text.c',
  'range-picker.c',
  'time-axis.c',
  'timeline-canvas.c',
  'timeline.c',
)
