unwind_sources = files(
)

unwind_uses = [binary_dep]
unwind_dep = declare_dependency(
  link_with: static_library('ember-unwind', unwind_sources,
    kwargs: module_options, dependencies: unwind_uses),
  include_directories: includes,
  dependencies: unwind_uses,
)
