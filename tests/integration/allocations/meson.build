python_tests += 'integration/allocations/test_allocations.py'
