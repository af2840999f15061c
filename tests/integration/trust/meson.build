python_tests += [
  'integration/trust/test_authorisation.py',
  'integration/trust/test_names_stay_text.py',
  'integration/trust/test_opening.py',
  'integration/trust/test_secrets.py',
]
