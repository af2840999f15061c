symbols_sources = files(
)

symbols_uses = [binary_dep, profile_dep]
symbols_dep = declare_dependency(
  link_with: static_library('ember-symbols', symbols_sources,
    kwargs: module_options, dependencies: symbols_uses),
  include_directories: includes,
  dependencies: symbols_uses,
)
