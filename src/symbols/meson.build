symbols_sources = files(
  'binary-namer.c',
  'code-reader.c',
  'demangle.c',
  'disassembler.c',
  'dwarf-checksums.c',
  'dwarf-functions.c',
  'dwarf-reader.c',
  'dwarf-spelling.c',
  'eh-frame.c',
  'embed.c',
  'go-table.c',
  'jit.c',
  'kallsyms.c',
  'lines.c',
  'module-files.c',
  'plt.c',
  'ranges.c',
  'sink.c',
  'source-files.c',
  'symbol-table.c',
  'symbolizer.c',
  'usage.c',
  'x86-recent.c',
)

symbols_uses = [binary_dep, profile_dep,
                cc.find_library('iberty', has_headers: 'libiberty/demangle.h')]
symbols_dep = declare_dependency(
  link_with: static_library('ember-symbols', symbols_sources,
    kwargs: module_options, dependencies: symbols_uses),
  include_directories: includes,
  dependencies: symbols_uses,
)
