ui_sources += files(
  'flame-canvas.c',
  'flame-graph.c',
  'flame-legend.c',
  'flame-paint.c',
)
