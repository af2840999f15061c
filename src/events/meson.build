events_sources = files(
  'attr.c',
  'capabilities.c',
  'counting.c',
  'proc.c',
  'rings.c',
  'session-waits.c',
  'session.c',
  'slots.c',
  'spec.c',
  'targets.c',
  'tracefs.c',
  'wakeups.c',
  'wire.c',
)

events_uses = []
events_dep = declare_dependency(
  link_with: static_library('ember-events', events_sources,
    kwargs: module_options, dependencies: events_uses),
  include_directories: includes,
  dependencies: events_uses,
)
