analysis_sources += files(
  'align.c',
  'caveats.c',
  'change.c',
  'comparer.c',
  'comparison.c',
  'joint.c',
  'line-changes.c',
  'match-functions.c',
  'match-modules.c',
  'noise.c',
)
