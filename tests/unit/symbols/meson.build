unit_tests += [
  ['demangle', files('test-demangle.c'), [symbols_dep]],
  ['jit', files('test-jit.c'), [symbols_dep]],
  ['symbolizer', files('test-symbolizer.c'), [symbols_dep]],
]
