ui_sources += files(
  '../model/palette.c',
  'canvas.c',
  'chore.c',
  'describe.c',
  'paint.c',
  'swatch.c',
)
