executable('name-offsets', 'name-offsets.c', dependencies: symbols_dep)

python_tests += [
  'integration/names/test_debug_files.py',
  'integration/names/test_dwarf.py',
  'integration/names/test_languages.py',
  'integration/names/test_recorded_names.py',
  'integration/names/test_symbol_tables.py',
]
