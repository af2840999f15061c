unit_tests += [
  ['call-tree', files('test-call-tree.c', 'spell.c'), [analysis_dep]],
  ['costs', files('test-costs.c', 'spell.c'), [analysis_dep]],
  ['figures', files('test-figures.c'), [analysis_dep]],
  ['quality', files('test-quality.c', 'spell.c'), [analysis_dep]],
  ['random-profiles', files('test-random-profiles.c'), [analysis_dep]],
]
