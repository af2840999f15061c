"""Tells from a trace of system calls that a program ran, wrote and fetched nothing, and opened only plain files."""

import os
import re
import stat

CHANGES = "creat|mkdir|mknod|link|symlink|rename|unlink|rmdir|truncate|chmod|fchmodat|chown|utime|setxattr"
# What the C library, GLib and the sanitizers read, and the facts of this boot.
OF_THE_SYSTEM = re.compile(r"/proc/(\d+/.*|kallsyms|filesystems|sys/.*)|/sys/(kernel/notes|devices/system/cpu/.*|kernel/mm/.*)|/dev/urandom")


def traced(log):
    return ["strace", "-f", "-qq", "-y", "--seccomp-bpf", "-e", "trace=%file,%network", "-e", "signal=none", "-o", log]


def is_harmful(call, arguments):
    if call in ("open", "openat", "openat2"):
        opened = re.search(r"= \d+<(/.*?)(<.*>)?>$", arguments)
        if re.search("O_WRONLY|O_RDWR|O_CREAT|O_TRUNC", arguments):
            return True
        if opened is None or "O_PATH" in arguments or OF_THE_SYSTEM.fullmatch(opened[1]) or not os.path.exists(opened[1]):
            return False
        return opened[1].startswith(("/proc/", "/sys/")) or stat.S_IFMT(os.stat(opened[1]).st_mode) not in (stat.S_IFREG, stat.S_IFDIR)
    return re.match(f"{CHANGES}|execve|socket|connect", call) is not None


def find_harm(log, program):
    """The calls after the program's own start. A call that another thread cut in two is joined first."""
    calls, begun = [], {}
    for line in log.read_text(errors="replace").splitlines():
        thread, text = line.split(maxsplit=1)
        if text.endswith("<unfinished ...>"):
            begun[thread] = text
        else:
            calls.append(begun.pop(thread, "") + text)
    calls += begun.values()
    start = next(i for i, call in enumerate(calls) if re.match(f'execve\\("[^"]*{re.escape(str(program))}"', call))
    return [call for call in calls[start + 1 :] if is_harmful(*call.partition("(")[::2])]


def assert_harmless(log, program):
    harm = find_harm(log, program)
    assert not harm, "\n".join(harm)
