helper = executable('emberline-helper', 'main.c', 'privilege.c',
  kwargs: module_options,
  dependencies: events_dep,
  pie: true,
  link_args: ['-Wl,-z,relro,-z,now'],
  install: true,
  install_dir: get_option('libexecdir'),
)
