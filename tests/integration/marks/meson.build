python_tests += 'integration/marks/test_marks.py'
