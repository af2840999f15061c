unwind_sources = files(
  'arch-arm64.c',
  'arch-x86.c',
  'cfi.c',
  'code.c',
  'expression.c',
  'go.c',
  'sections.c',
  'startup.c',
  'table.c',
  'trace.c',
  'unwind.c',
)

unwind_uses = [binary_dep]
unwind_dep = declare_dependency(
  link_with: static_library('ember-unwind', unwind_sources,
    kwargs: module_options, dependencies: unwind_uses),
  include_directories: includes,
  dependencies: unwind_uses,
)
