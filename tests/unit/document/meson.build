unit_tests += [['annotation', files('test-annotation.c'), document_dep]]
unit_tests += [['opening', files('test-opening.c'), document_dep]]
