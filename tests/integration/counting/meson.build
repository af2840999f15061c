foreach name : ['event_names', 'stat', 'stat_privilege']
  python_tests += 'integration/counting/test_@0@.py'.format(name)
endforeach
