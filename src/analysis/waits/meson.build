analysis_sources += files(
  'charges.c',
  'holdups.c',
  'kinds.c',
  'known-functions.c',
  'overlap.c',
  'pools.c',
  'roles.c',
  'sentences.c',
  'wakers.c',
)
