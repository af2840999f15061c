executable('write-busy', 'write-busy.c', 'busy-stacks.c', dependencies: [store_dep, libm])
executable('time-views', 'time-views.c', dependencies: [store_dep, analysis_dep])
