unit_tests += [['profile', files('test-profile.c'), []]]
