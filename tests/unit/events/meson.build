unit_tests += [['wakeups', files('test-wakeups.c'), events_dep]]
