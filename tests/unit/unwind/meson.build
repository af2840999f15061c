libunwind = [dependency('libunwind-ptrace', required: false),
             dependency('libunwind-generic', required: false)]
if libunwind[0].found() and host_machine.cpu_family() == 'x86_64'
  executable('step-check', 'step-check.c', 'tracee.c', dependencies: [unwind_dep, libunwind])
endif
python_tests += ['unit/unwind/test_stepping.py']
unit_tests += [
  ['binary', files('test-binary.c'), [binary_dep]],
  ['unwind', files('test-unwind.c'), [unwind_dep]],
]
