unit_tests += [['annotation', files('test-annotation.c'), document_dep]]
