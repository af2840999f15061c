python_tests += [
  'integration/imports/test_perf_data.py',
  'integration/imports/test_perf_data_variants.py',
  'integration/imports/test_perf_script.py',
  'integration/imports/test_pprof.py',
  'integration/imports/test_samples.py',
  'integration/imports/test_sysprof.py',
  'integration/imports/test_text_imports.py',
]
