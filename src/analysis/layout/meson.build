analysis_sources += files(
  'activity.c',
  'flame-layout.c',
  'groups.c',
  'lanes.c',
  'node-match.c',
  'occurrences.c',
  'outline.c',
  'sample-slices.c',
  'short-name.c',
  'smooth.c',
  'track.c',
)
