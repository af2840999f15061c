record_sources += files(
  'allocations.c',
  'exchange.c',
  'library.c',
  'records.c',
  'streams.c',
)
