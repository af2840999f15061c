analysis_sources += files(
  'kinds.c',
  'known-functions.c',
  'overlap.c',
  'sentences.c',
  'wakers.c',
)
