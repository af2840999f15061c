#include "analysis/waits/known-functions.h"

#include <string.h>

/* Names are separated by spaces, and have no leading underscores. One that ends in "*" is a prefix.
 */
typedef struct {
  guint clue;
  const char *names;
} Rule;

/* The innermost of these on a stack decides. Any one of them may be inlined or renamed in some
 * kernel, so each way to wait is listed at several depths, down from its system call. */
static const Rule kernel_rules[] = {
  { EMBER_CLUE_SCHEDULER,
    "schedule schedule_timeout* schedule_hrtimeout* schedule_preempt_disabled preempt_schedule* "
    "cond_resched context_switch switch_to finish_task_switch prepare_task_switch perf_* trace_* "
    "traceiter_*" },
  { EMBER_CLUE_EXIT, "do_exit" },
  { EMBER_CLUE_SEND, "dev_queue_xmit ip_finish_output* ip6_finish_output*" },
  { EMBER_CLUE_INTERRUPTED, "irq_exit*" },
  { EMBER_CLUE_FUTEX, "sys_futex* do_futex futex_wait* futex_do_wait" },
  { EMBER_WAIT_KIND_LOCK,
    "futex_lock_pi mutex_lock* rt_mutex_slowlock* rwsem_down_* down_read* down_write* "
    "percpu_rwsem_wait sys_flock fcntl_setlk locks_lock_inode_wait do_lock_file_wait" },
  { EMBER_WAIT_KIND_CONDITION,
    "sys_semop sys_semtimedop do_semtimedop do_msgrcv do_msgsnd do_mq_timedreceive "
    "do_mq_timedsend sys_mq_timed* eventfd_read worker_thread smpboot_thread_fn" },
  { EMBER_WAIT_KIND_CHILD,
    "sys_wait4 sys_waitid kernel_wait4 kernel_waitid do_wait wait_for_vfork_done sys_vfork "
    "kernel_clone do_fork" },
  { EMBER_WAIT_KIND_SLEEP,
    "sys_nanosleep* sys_clock_nanosleep* common_nsleep* hrtimer_nanosleep* do_nanosleep "
    "do_cpu_nanosleep alarm_timer_nsleep timerfd_read* msleep* usleep_range*" },
  { EMBER_WAIT_KIND_DISK,
    "io_schedule* bit_wait_io* wait_for_completion_io* blk_wait_io submit_bio_wait blk_mq_get_tag "
    "rq_qos_wait folio_wait_* folio_lock* wait_on_page_* lock_page* wait_on_buffer filemap_* "
    "file_write_and_wait_range balance_dirty_pages* wb_wait_for_completion sys_fsync "
    "sys_fdatasync sys_sync* sys_msync do_fsync vfs_fsync* ksys_sync iomap_dio_rw swap_read* "
    "do_swap_page sys_io_getevents do_io_getevents jbd2_* kjournald2 wait_transaction_locked "
    "ext4_* xfs_* xlog_* btrfs_* f2fs_* zil_commit* txg_wait_* fuse_* nfs_*" },
  { EMBER_WAIT_KIND_POLL,
    "sys_poll sys_ppoll* sys_select sys_pselect6* sys_epoll_* do_sys_poll do_poll do_select "
    "core_sys_select do_epoll_wait ep_poll io_cqring_wait* sys_accept* sys_connect sys_recv* "
    "sys_sendto sys_sendmsg sys_sendmmsg sock_read_iter sock_write_iter sock_recvmsg sock_sendmsg "
    "sock_alloc_send_pskb sk_wait_data sk_stream_wait_* skb_wait_for_more_packets inet_csk_accept "
    "inet_stream_connect tcp_recvmsg* tcp_sendmsg* unix_stream_* unix_wait_for_peer inotify_read" },
  { EMBER_WAIT_KIND_PIPE, "pipe_read pipe_write anon_pipe_read anon_pipe_write pipe_wait* "
                          "fifo_open wait_for_partner ipipe_prep opipe_prep" },
  { EMBER_WAIT_KIND_TERMINAL, "tty_read tty_write file_tty_write n_tty_read n_tty_write "
                              "n_tty_wait_for_input tty_wait_until_sent" },
  { EMBER_WAIT_KIND_SIGNAL, "sys_pause sys_rt_sigsuspend sigsuspend sys_rt_sigtimedwait* "
                            "do_sigtimedwait signalfd_read* signalfd_dequeue" },
  { EMBER_WAIT_KIND_STOPPED,
    "get_signal do_signal_stop ptrace_stop do_jobctl_trap do_freezer_trap refrigerator" },
  { EMBER_WAIT_KIND_IO, "sys_read sys_write sys_readv sys_writev sys_pread* sys_pwrite* ksys_read "
                        "ksys_write vfs_read vfs_write" },
};

static const Rule user_rules[] = {
  { EMBER_CLUE_FUTEX, "futex_wait futex_abstimed_wait* runtime.futex runtime.futexsleep" },
  { EMBER_WAIT_KIND_LOCK,
    "pthread_mutex_lock* pthread_mutex_timedlock pthread_mutex_clocklock* pthread_mutex_cond_lock "
    "pthread_rwlock_* lll_lock_wait* mtx_lock mtx_timedlock flock lockf g_mutex_lock* "
    "runtime.lock2 std::sys::sync::mutex::* std::sys::sync::rwlock::* "
    "std::sys::unix::locks::futex_mutex::* std::sys::unix::locks::futex_rwlock::* "
    "parking_lot::raw_mutex::* parking_lot::raw_rwlock::*" },
  { EMBER_WAIT_KIND_CONDITION,
    "pthread_cond_wait* pthread_cond_timedwait pthread_cond_clockwait pthread_barrier_wait "
    "cnd_wait cnd_timedwait sem_wait* sem_timedwait sem_clockwait g_cond_wait* uv_cond_wait "
    "uv_sem_wait gomp_barrier_wait* gomp_team_barrier_wait* runtime.notesleep runtime.notetsleep* "
    "std::condition_variable::wait* std::thread::park* std::thread::Thread::park* "
    "std::sync::condvar::* std::sync::poison::condvar::* std::sys::sync::condvar::* "
    "std::sys::unix::locks::futex_condvar::* std::sync::mpsc::* std::sync::mpmc::* "
    "parking_lot::condvar::*" },
  { EMBER_WAIT_KIND_JOIN, "pthread_join pthread_timedjoin* pthread_clockjoin* thrd_join "
                          "std::thread::join* g_thread_join uv_thread_join" },
  { EMBER_WAIT_KIND_CHILD, "wait wait3 wait4 waitpid waitid vfork system pclose posix_spawn*" },
  { EMBER_WAIT_KIND_SLEEP, "sleep usleep nanosleep clock_nanosleep thrd_sleep runtime.usleep" },
  { EMBER_WAIT_KIND_DISK, "fsync fdatasync sync syncfs msync sync_file_range pread pwrite" },
  { EMBER_WAIT_KIND_POLL,
    "poll ppoll select pselect epoll_wait epoll_pwait epoll_pwait2 accept accept4 connect recv "
    "recvfrom recvmsg recvmmsg send sendto sendmsg sendmmsg runtime.netpoll" },
  { EMBER_WAIT_KIND_SIGNAL, "pause sigsuspend sigwait sigwaitinfo sigtimedwait" },
  { EMBER_WAIT_KIND_IO, "read write readv writev" },
};

typedef struct {
  const char *text;
  gsize length;
  gboolean is_prefix;
  guint clue;
} Pattern;

/* By first letter, since a profile can have a million functions. */
typedef struct {
  GArray *patterns[128];
} Index;

static void
index_rules (Index *index, const Rule *rules, gsize n_rules)
{
  for (const Rule *rule = rules; rule < rules + n_rules; rule++) {
    for (const char *word = rule->names; *word != '\0'; word += strspn (word, "* ")) {
      gsize length = strcspn (word, "* ");
      Pattern pattern = { word, length, word[length] == '*', rule->clue };
      GArray **patterns = &index->patterns[(guchar) *word];

      if (*patterns == NULL)
        *patterns = g_array_new (FALSE, FALSE, sizeof (Pattern));
      g_array_append_val (*patterns, pattern);
      word += length;
    }
  }
}

static guint
look_up (const Index *index, const char *name, gsize length)
{
  guchar first = (guchar) *name;
  const GArray *patterns = first < G_N_ELEMENTS (index->patterns) ? index->patterns[first] : NULL;

  for (guint i = 0; patterns != NULL && i < patterns->len; i++) {
    const Pattern *pattern = &g_array_index (patterns, Pattern, i);

    if ((pattern->is_prefix ? length >= pattern->length : length == pattern->length) &&
        memcmp (name, pattern->text, pattern->length) == 0)
      return pattern->clue;
  }
  return EMBER_WAIT_KIND_UNKNOWN;
}

static const char *
skip_prefix (const char *name, const char *prefix)
{
  if (g_str_has_prefix (name, prefix))
    name += strlen (prefix);
  return name + strspn (name, "_");
}

static gsize
drop_suffix (const char *name, gsize length, const char *suffix)
{
  gsize n = strlen (suffix);

  return length > n && memcmp (name + length - n, suffix, n) == 0 ? length - n : length;
}

guint
ember_look_up_kernel_function (const char *name)
{
  static const char *const wrappers[] = { "__x64_", "__ia32_", "__arm64_", "__se_", "__do_" };
  static Index index;
  static gsize ready;

  if (g_once_init_enter (&ready)) {
    index_rules (&index, kernel_rules, G_N_ELEMENTS (kernel_rules));
    g_once_init_leave (&ready, TRUE);
  }
  for (gsize i = 0; i < G_N_ELEMENTS (wrappers); i++)
    if (g_str_has_prefix (name, wrappers[i]) &&
        g_str_has_prefix (name + strlen (wrappers[i]), "sys_"))
      name += strlen (wrappers[i]);
  name += strspn (name, "_");
  /* The compiler's copies: ".isra.0", ".constprop.0", ".llvm.1234". */
  return look_up (&index, name, strcspn (name, ". "));
}

guint
ember_look_up_user_function (const char *name)
{
  static Index index;
  static gsize ready;

  if (g_once_init_enter (&ready)) {
    index_rules (&index, user_rules, G_N_ELEMENTS (user_rules));
    g_once_init_leave (&ready, TRUE);
  }
  /* With its debug symbols, glibc's read() is __GI___libc_read. */
  if (*name == '_')
    name =
        skip_prefix (skip_prefix (skip_prefix (name + strspn (name, "_"), "GI_"), "libc_"), "new_");

  gsize length = drop_suffix (name, strcspn (name, "@ "), ".abi0");
  length = drop_suffix (name, drop_suffix (name, length, "_time64"), "64");
  return look_up (&index, name, drop_suffix (name, length, "_nocancel"));
}

static gboolean
has_any_prefix (const char *name, const char *const *prefixes)
{
  for (; *prefixes != NULL; prefixes++)
    if (*name == **prefixes && g_str_has_prefix (name, *prefixes))
      return TRUE;
  return FALSE;
}

gboolean
ember_is_runtime_function (const char *name)
{
  static const char *const prefixes[] = { /* C */
                                          "__", "_IO_", "pthread_",
                                          /* C++ and Rust */
                                          "std::", "void std::", "bool std::", "core::", "alloc::",
                                          "<std::", "<&std::", "<core::", "<alloc::", "parking_lot",
                                          /* Go */
                                          "runtime.", "runtime/", "internal/", "syscall.", "sync.",
                                          "os.", "time.", "net.", "io.", "bufio.", NULL
  };
  static const char *const names[] = {
    "_start", "start_thread", "clone", "clone3", "syscall", NULL
  };

  return has_any_prefix (name, prefixes) || g_strv_contains (names, name);
}

gboolean
ember_is_runtime_module (const char *name)
{
  static const char *const prefixes[] = { "libc.so",    "libc-2.",   "libpthread", "ld-linux",
                                          "ld-musl",    "libstdc++", "libc++",     "libgcc_s",
                                          "libasan.so", NULL };

  return has_any_prefix (name, prefixes);
}
