unit_tests += [
  ['track-sources', files('test-track-sources.c', 'machine.c'), [record_dep]],
  ['track-collecting', files('test-track-collecting.c', 'machine.c'), [record_dep]],
  ['ratios', files('test-ratios.c'), [analysis_dep]],
]
