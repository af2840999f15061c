python_tests += ['integration/format/test_format.py']
