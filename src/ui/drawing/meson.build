ui_sources += files(
  '../model/palette.c',
  'canvas.c',
  'describe.c',
  'paint.c',
  'swatch.c',
)
