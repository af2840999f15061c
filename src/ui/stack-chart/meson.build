ui_sources += files(
  'stack-canvas.c',
  'stack-chart.c',
  'stack-paint.c',
  'stack-text.c',
)
