python_tests += ['integration/imports/test_samples.py']
