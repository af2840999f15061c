# Read before src/, because every program of a build with ThreadSanitizer needs glib-order.c.
wrapped = []
foreach name : [
  'array_append_vals', 'async_queue_pop', 'async_queue_push', 'async_queue_timeout_pop',
  'async_queue_try_pop', 'atomic_rc_box_release_full', 'cond_wait', 'cond_wait_until',
  'hash_table_add', 'hash_table_contains', 'hash_table_insert', 'hash_table_lookup',
  'hash_table_remove', 'idle_add_full', 'mutex_lock', 'mutex_trylock', 'mutex_unlock', 'object_unref',
  'once_impl', 'once_init_enter', 'once_init_leave', 'ptr_array_add', 'string_chunk_insert_const',
  'task_new', 'task_run_in_thread', 'task_set_task_data', 'thread_pool_free', 'thread_pool_new',
  'thread_pool_push',
]
  wrapped += '--wrap=g_' + name
endforeach

gio = declare_dependency(
  dependencies: gio,
  link_with: static_library('glib-order', 'glib-order.c', dependencies: gio,
    c_args: '-DREPORTS="@0@"'.format(meson.project_build_root() / 'races')),
  link_args: ['-Wl,-u,__tsan_default_options,--export-dynamic-symbol=__tsan_default_*',
              '-Wl,' + ','.join(wrapped)],
)

executable('race', 'race.c', dependencies: gio)
