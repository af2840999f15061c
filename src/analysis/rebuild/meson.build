analysis_sources += files(
  'builder.c',
  'merge-metrics.c',
  'merge.c',
  'part-embedded.c',
  'part-stacks.c',
  'part-timeline.c',
  'part.c',
  'trim.c',
)
