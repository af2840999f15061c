ui_sources += files(
  'heat-canvas.c',
  'heat-map.c',
  'heat-paint.c',
)
