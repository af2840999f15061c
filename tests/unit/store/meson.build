unit_tests += [['store', files('test-store.c'), store_dep]]
