analysis_sources = files(
)
subdir('layout')

analysis_uses = [profile_dep, libm]
analysis_dep = declare_dependency(
  link_with: static_library('ember-analysis', analysis_sources,
    kwargs: module_options, dependencies: analysis_uses),
  include_directories: includes,
  dependencies: analysis_uses,
)
