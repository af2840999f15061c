"""Files of other tools. Each function gives inputs, and the words that mutations may put into them."""

import gzip
import subprocess

from support import pprof as protobuf
from support.syscap import KERNEL, USER, Capture

CXX = "_ZNSt6vectorIiSaIiEE9push_backERKi"
RUST = "_RNvMsr_NtCs3ssYzQotkvD_3std4pathNtB5_7PathBuf3newCs15kBYyAo9fc_7mycrate"
BIG_NUMBERS = ["4294967295", "2147483647", "9223372036854775807", "4611686018427387903", "18446744073709551615"]
MODULES = ["[kernel.kallsyms]", "[vdso]", "//anon", "[unknown]", "[ext4]", "/tmp/perf-7.map", "vmlinux", ".ko", "[jit]"]
NAMES = ["[truncated]", "(anonymous namespace)", "operator()", "operator<<", "_ZN", "_RN", ".cold", "B5cxx11", "::", "<&>"]


def packed(data):
    zstd = subprocess.run(["zstd", "-c"], input=data, capture_output=True, check=True).stdout
    return [gzip.compress(data, mtime=0), zstd]


def saved_in_other_ways(text):
    return [text.replace("\n", "\r\n").encode("utf-8-sig"), text.encode("utf-16"), *packed(text.encode())]


def folded():
    texts = [
        "main;parse;lex 3\nmain;parse;parse;lex 2\nmain;read;sys_read_[k] 10\n",
        "# note\n[truncated];run_[j];inner_[i];leaf_[1] 1.25\nstd::vector<int>::push_back(int const&);f 1e3\n",
        "a;<[T; 4]>::map;Lcom/Thing;::run 1 2\na;b 0 5\na 7 7\n",
    ]
    words = ["_[k]", "_[i]", "_[j]", ";::", "e-9", "0.001", "\r\n", *BIG_NUMBERS, *NAMES]
    return [text.encode() for text in texts] + saved_in_other_ways(texts[0]), words


def perf_script():
    chain = f"""\
\tffffffff81000110 sys_read+0x10 ([kernel.kallsyms])
\t            1120 helper+0x5 (inlined)
\t            1120 {CXX}+0x20 (/opt/app)
  main.c:12
\t    7f0000001000 [unknown] (/usr/lib/libc.so.6 (deleted))

"""
    texts = [
        "# perf version : 6.1\n# cmdline : perf record app\n# arch : x86_64\n"
        f"app 7/7 [000] 10.000100: 250000 cpu-clock:u: \n{chain}my thread 7/8 [001] 10.002000: 250000 cpu-clock:u: \n{chain}",
        "     app   7 1.5000: 100 cycles:      401000 main+0x4 (/opt/app)\n"
        "     app   7 1.6000: 230 instructions:      401008 main+0xc (/opt/app)\n"
        "     app   7 1.7000: PERF_RECORD_LOST lost 4\n",
        f"app 7 [002] 3.000001: sched:sched_switch: prev_comm=app\n{chain} ABI:2 AX:0x1\n",
        f"app cycles:\n{chain}sh cycles:\n\t 10 {RUST} (/bin/sh)\n\n",
        chain * 2,
    ]
    words = [" (inlined)", "task-clock:", "cache-misses:", "branches:", "-1/-1", "[-01]", "??:0", "|12 ", "PERF_RECORD_MMAP2"]
    return [text.encode() for text in texts] + saved_in_other_ways(texts[1]), words + BIG_NUMBERS + MODULES + NAMES


def deep_stack(depth):
    frames = "".join(f"\t{n % 7 + 1} f{n % 7} (app)\n" for n in range(depth))
    return f"app 7 [000] 1.000001: 5 cpu-clock:\n{frames}\n".encode()


def pprof():
    cpu = protobuf.Profile("samples/count", "cpu/nanoseconds")
    cpu.sample("main;f+g", 1, 10**7, route="/login", tid=8, pid=7).sample(f"[truncated];{CXX}", 2, 5, thread="worker")
    cpu.sample("main;0x1010", 1, 1, comm="app").add(3, cpu.message(1, 0x1000, 0x2000, 0, "/opt/app", "ab" * 20))
    cpu.add(9, 10**18).add(10, 10**9).add(13, "comment").add(14, "cpu")
    heap = protobuf.Profile("allocated/kilobytes", "leaked/bytes", "wall/seconds").add(7, "malloc|new.*").add(8, "newt")
    heap.sample("main;malloc;brk", 4, -1, 1, bytes=16).sample("main+new;newt", 0, 2, 0).sample("", 1, 0, 0)
    numbers = [protobuf.varint(number) for number in (2**31, 2**32 - 1, 2**62, 2**63 - 1, -1)]
    words = ["wait", "cycles", "instructions", "hours", "thread_id", "<0> [#12]", *MODULES, *NAMES, *numbers]
    return [cpu.encode(), heap.encode(), *packed(cpu.encode())], words


def add_timeline(capture):
    counters = [capture.pack("32s32s52x", b"App", name) + (key | kind << 24).to_bytes(4, "little") + bytes(8)
                for name, key, kind in [(b"Queue", 1, 0), (b"Load", 2, 1)]]  # fmt: skip
    capture.add(8, 5, 1, capture.pack("H6x", 2) + b"".join(counters))
    for time in (10, 30):
        capture.add(9, 5, time, capture.pack("H6x8Iqd48x", 1, 1, 2, *[0] * 6, time, 0.5))
        capture.add(10, 5, time, capture.pack("q24s40s", 25, b"gtk", b"frame") + b"first\0")
    return capture.add(12, 5, 40, capture.pack("H6x32s", 16, b"App") + b"careful\0")


def sysprof():
    def sampled(order):
        capture = Capture(order).add(4, 5, 0, b"app -v\0").map(5, 0, 0x1000, b"/opt/app\0@" + b"ab" * 20)
        capture.add(7, 5, 0, capture.pack("IQ", 1, 0xE000000000000001) + b"draw\0").add(5, 5, 5, capture.pack("i", 6))
        capture.sample(5, 10, KERNEL, 0xFFFFFFFF81000110, USER, 0x1010, 0x1120).sample(6, 20, 0xE000000000000001)
        return capture.add(6, 6, 30).add(11, 5, 0, b"local-profiler".ljust(40, b"\0") + b"[profiler]\nspawn-argv=app;-v;\n\0")

    named = sampled("<").file(b"/proc/kallsyms", b"ffffffff81000100 T sys_read\nffffffff81000200 t other\t[ext4]\n")
    named.file(b"__symbols__", named.pack("QQII8x", 0x1000, 0x1100, 5, 64) + bytes(32) + b"read\0")
    contained = Capture().add(3, 5, 0, named.pack("4Q", 0x1000, 0x2000, 0, 99) + b"/app/bin\0").sample(5, 1, USER, 0x1010)
    contained.add(15, 5, 0, named.pack("IHH", 0, 6, 4) + b"/layer\0/app\0")
    contained.file(b"/proc/5/mountinfo", b"1 2 8:1 /sub /app rw - ext4 /dev/a rw\n").file(b"/proc/mounts", b"/dev/a /home ext4\n")
    heap = Capture().add(4, 5, 0, b"app\0").add(6, 5, 10**8)
    for time, address, size in [(1, 16, 100), (2, 32, 7), (3 * 10**7, 16, 0)]:
        heap.add(14, 5, time, heap.pack("QqiH2xQQ", address, size, 5, 2, 0x1010, 0x1120))
    captures = [sampled(">"), named, contained, heap, add_timeline(Capture())]
    return [capture.data for capture in captures] + packed(heap.data), MODULES + NAMES + [".gz", "2020-02-03T04:05:06Z"]
