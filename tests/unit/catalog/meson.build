unit_tests += [['catalog', files('test-catalog.c'), perf_dep]]
