unit_tests += [
  ['heap', files('test-heap.c'), [ingest_dep, record_dep]],
  ['ingest', files('test-ingest.c'), ingest_dep],
  ['ingest-waits', files('test-waits.c'), ingest_dep],
  ['perf', files('test-perf.c'), [perf_dep, record_dep]],
]
