# Only run.py builds these, in a folder of its own: they need clang, and the product instrumented.
fuzz_options = {
  'dependencies': [document_dep, support_dep],
  'build_by_default': false,
}
fuzz_library = static_library('fuzz',
  'fuzz.c', 'own-files.c', 'recording.c', 'use-costs.c', 'use-profile.c', 'use-times.c',
  kwargs: fuzz_options)
executable('write-capture', 'seeds/write-capture.c', kwargs: fuzz_options)

# For each target: its source, its compiler's arguments, and the functions that it stands in for.
fuzz_targets = {
  'request': ['request', [], ['syscall', 'ioctl', 'ember_tracefs_get', 'ember_proc_is_in_pid_namespace']],
}
foreach name : ['capture', 'code-lists', 'line-tables', 'perf-records', 'rings', 'unwind']
  fuzz_targets += { name: [name, [], []] }
endforeach
foreach name : ['folded', 'perf-script', 'pprof', 'sysprof', 'perf-data']
  fuzz_targets += { name: ['import', ['-DFUZZ_FORMAT=ember_import_' + name.underscorify()], []] }
endforeach

# For fuzz.c and own-files.c
replaced = ['g_get_num_processors', 'g_rand_new', 'LLVMFuzzerTestOneInput',
            'open64', 'openat64', 'fopen64', 'opendir', 'access', 'stat64', 'lstat64', 'realpath',
            'g_file_test', 'g_file_read_link', 'g_dir_open', 'g_file_get_contents']
foreach name, target : fuzz_targets
  executable('fuzz-' + name, 'targets' / target[0] + '.c',
    c_args: target[1],
    link_args: ['-fsanitize=fuzzer', '-Wl,--wrap=' + ',--wrap='.join(replaced + target[2])],
    link_whole: fuzz_library,
    kwargs: fuzz_options)
endforeach
