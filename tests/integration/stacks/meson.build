python_tests += ['integration/stacks/test_stacks.py']
