foreach name : ['accuracy', 'binaries', 'faults', 'helper', 'privilege', 'targets']
  python_tests += 'integration/recording/test_@0@.py'.format(name)
endforeach
