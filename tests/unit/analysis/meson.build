unit_tests += [
  ['call-tree', files('test-call-tree.c', 'spell.c'), [analysis_dep]],
  ['comparison', files('test-comparison.c', 'spell.c'), [analysis_dep]],
  ['costs', files('test-costs.c', 'spell.c'), [analysis_dep]],
  ['figures', files('test-figures.c'), [analysis_dep]],
  ['noise', files('test-noise.c'), [analysis_dep]],
  ['quality', files('test-quality.c', 'spell.c'), [analysis_dep]],
  ['random-profiles', files('test-random-profiles.c', 'naive.c', 'random-cases.c'), [analysis_dep]],
  ['rebuild', files('test-rebuild.c', 'naive.c', 'random-cases.c'), [analysis_dep]],
  ['time-layouts', files('test-time-layouts.c', 'naive.c', 'random-cases.c'), [analysis_dep]],
  ['transforms', files('test-transforms.c', 'spell.c'), [analysis_dep]],
  ['waits', files('test-waits.c', 'spell.c'), [analysis_dep]],
]
