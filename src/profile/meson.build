profile_sources = files(
  'columns.c',
  'command.c',
  'embedded.c',
  'limits.c',
  'names.c',
  'pair-index.c',
  'profile.c',
  'series.c',
  'tracks.c',
)

profile_uses = [gio]
profile_dep = declare_dependency(
  link_with: static_library('ember-profile', profile_sources,
    kwargs: module_options, dependencies: profile_uses),
  include_directories: includes,
  dependencies: profile_uses,
)
