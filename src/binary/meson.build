binary_sources = files(
  'binary.c',
)

binary_uses = [gio, dependency('libelf', include_type: 'system'),
               dependency('libdw', include_type: 'system')]
binary_dep = declare_dependency(
  link_with: static_library('ember-binary', binary_sources,
    kwargs: module_options, dependencies: binary_uses),
  include_directories: includes,
  dependencies: binary_uses,
)
