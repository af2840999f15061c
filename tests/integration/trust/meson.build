python_tests += [
  'integration/trust/test_authorisation.py',
  'integration/trust/test_names_stay_text.py',
]
python_tests += ['slow/test_opening.py', 'slow/test_secrets.py']
