record_sources += files(
  'frames.c',
  'ring.c',
  'server.c',
  'source.c',
)
