executable('disassemble', 'disassemble.c', dependencies: symbols_dep)

python_tests += [
  'integration/source/test_annotate.py',
  'integration/source/test_disassembly.py',
  'integration/source/test_embedding.py',
]
