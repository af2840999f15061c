"""What the kernel, a recorded program and the helper's client write."""

import struct

from seeds.imports import MODULES, add_timeline
from seeds.parts import part
from support import perf_data as perf
from support.perf_data import IN_KERNEL, IN_USER, ROUND, Event, Recording, record, words
from support.syscap import Capture

CONTEXT = perf.IDENTIFIER | perf.TID | perf.TIME | perf.CPU
WHOLE = CONTEXT | perf.IP | perf.CALLCHAIN
RAW = 1 << 10
CHAIN = [IN_KERNEL, 0xFFFFFFFF81000110, IN_USER, 0x1010, 0x1120]
REGISTERS = 0x1C0  # the frame pointer, the stack pointer and the pc
USER_STATE = words(2, 0x7008, 0x7000, 0x1010, 32, 0, 0, 0x1120, 0, 32)
OUT, PREEMPTED = 1 << 13, 3 << 13
MARKERS = [words(marker) for marker in (IN_KERNEL, IN_USER, perf.DEFERRED, 2**62, 2**63 - 1, 2**64 - 1)]


def life(event):
    """A process that maps code, starts another, waits, loses records and ends."""
    identity = struct.pack("<B3x20sII", 20, b"\xab" * 20, 5, 2)
    return [
        event.name("app", time=1001, is_exec=True),
        event.map("/opt/app", 0x1000, time=1002),
        event.other(10, struct.pack("<ii", 7, 7) + words(0x20000, 0x1000, 0) + identity + perf.padded("/lib.so"), 1 << 14 | 2),
        event.map("//anon", 0x30000, time=1003),
        event.fork(8, 7, 1004),
        *(event.other(14, b"", misc, pid, time) for misc, pid, time in [(0, 7, 1005), (OUT, 7, 1020), (0, 8, 1021)]),
        *(event.other(14, b"", misc, pid, time) for misc, pid, time in [(PREEMPTED, 8, 1040), (0, 7, 1041)]),
        event.other(2, words(1, 3), time=1050),
        *(event.other(kind, words(0, 1, 1), time=1050 + kind) for kind in (5, 6, 99)),
        event.other(4, struct.pack("<iiiiQ", 8, 7, 8, 7, 1060), pid=8, time=1060),
    ]


def perf_records():
    first = Event(WHOLE | perf.PERIOD | perf.BRANCH_STACK | perf.REGS_USER | perf.STACK_USER, id=0)
    waking = struct.pack("<IHBBii", 12, 3, 0, 0, 8, 7)

    def sample(number, time, pid, body, ip=words(0x1010)):
        return record(9, words(number) + ip + Event(CONTEXT).context(pid, time, 0) + body, perf.KERNEL)

    chain = words(len(CHAIN), *CHAIN)
    plain = [first.sample(CHAIN, 1010, rest=words(1, 0x1010, 0x1120, 0) + USER_STATE)]
    counted = [sample(1, time, 7, words(2, time, time, 2 * time) + chain) for time in (1011, 1045)]
    counted.append(sample(2, 1019, 7, words(2, 1019, 1019, 2038), ip=b""))
    waits = [sample(3, 1019, 7, chain + waking), sample(4, 1039, 8, chain), sample(5, 1030, 8, chain + waking)]
    waits.append(sample(6, 1030, 8, waking, ip=b""))

    def ring(flags, records):
        return struct.pack("<BBHIQQ", flags, 9, 0, first.fields, 1 << 11, REGISTERS) + b"".join(records + life(first))

    return [ring(0, plain), ring(1, counted), ring(4, waits), ring(7, waits + counted)], MARKERS + MODULES + ["/jit-7.dump"]


def text(value):
    return struct.pack("<I", len(perf.padded(value))) + perf.padded(value)


def traced():
    """A pipe of the scheduler's tracepoints, with the records that describe events, the kernel and the machine."""

    def sized(content):
        return words(len(content)) + content.encode()

    def fields(**offsets):
        return "".join(f"\tfield:int {name};\toffset:{at};\tsize:4;\n" for name, at in offsets.items())

    formats = ["name: sched_switch\nID: 2\n" + fields(prev_comm=0, prev_pid=4, prev_state=8, next_comm=0, next_pid=12)]
    formats.append("name: sched_waking\nID: 3\n" + fields(pid=4))
    tracing = b"\x17\x08Dtracing0.6\0" + bytes(6) + (b"h\0" + sized("")) * 2 + struct.pack("<II", 0, 1)
    tracing += b"sched\0" + struct.pack("<I", 2) + b"".join(map(sized, formats))
    tracing += bytes(-len(tracing) % 8)
    switch, waking = (Event(WHOLE | RAW, 2, number, 1, id=number) for number in (2, 3))
    clock = Event(WHOLE | perf.PERIOD, 1, 0)
    capabilities = struct.pack("<I", 1) + text("branches") + text("16")
    features = {12: struct.pack("<3I", 1, 0, 1) + text("tick") + words(1), 28: capabilities, 29: words(1, 10**18, 1000)}
    features[31] = struct.pack("<I", 1) + capabilities + text("cpu")
    records = [record(66, words(len(tracing))) + tracing, record(69, words(1, 1, 0, 0, 7)), record(78, words(2, 1) + perf.padded("cpu-clock"))]
    records += [record(80, words(bit) + body + bytes(-len(body) % 8)) for bit, body in features.items()]
    records += [record(65, words(4) + perf.padded("a:b")), record(71, words(8)) + bytes(8), clock.other(13, words(2), time=1001)]
    records += [clock.kernel_map("/lib/modules/ext4.ko", 0xFFFFFFFF81000000), clock.sample(CHAIN, 1005, mode=perf.KERNEL)]
    records.append(clock.other(17, struct.pack("<QIHH", 0xFFFFFFFF81000100, 64, 1, 0) + perf.padded("bpf_prog_1"), time=1006))
    for event, time, pid, other in [(switch, 1010, 7, 8), (waking, 1020, 8, 7), (switch, 1030, 8, 7)]:
        raw = struct.pack("<I4s4i", 20, b"app", other if event is waking else pid, 1, other, 0)
        records.append(event.sample(CHAIN, time, pid, mode=perf.KERNEL, rest=raw))
    return Recording([clock, switch, waking], records, {"arch": "x86_64", "command": ["perf", "record", "-p", "7", "--", "sleep"]})


def counted():
    """A group whose leader reads its members."""
    leader, member = Event(WHOLE | perf.READ), Event(WHOLE | perf.READ, config=1, period=0, id=2)
    start = [words(1, 0x1010) + leader.context(7, time, 0) + words(2, time, 1, 2 * time, 2) for time in (1010, 1030)]
    data = Recording([leader, member], [record(9, body + words(1, 0x1010), perf.USER) for body in start], {}).as_pipe()
    return data.replace(words(leader.fields, 0), words(leader.fields, 12))


def perf_data():
    facts = {"host": "a", "release": "5.0", "arch": "x86_64", "command": ["perf", "record", "app"], "build_ids": {"/opt/app": "ab" * 20}}
    plain = Event(WHOLE | perf.PERIOD, flags=Event.flags | perf.FREQ | 1 << 26)
    samples = [plain.kernel_map("[kernel.kallsyms]_text", 0xFFFFFFFF81000000), plain.sample(CHAIN, 1010, mode=perf.KERNEL), ROUND]
    samples += [plain.sample([0x30010], 1030, pid=8), *life(plain)]
    copied = Event(WHOLE | perf.BRANCH_STACK | perf.REGS_USER | perf.STACK_USER, 1, 3, 1, id=2, branches=1 << 11, registers=REGISTERS)
    second = copied.sample(CHAIN, 1019, rest=words(1, 0x1010, 0x1120, 0) + USER_STATE)
    deferred = [plain.sample([IN_KERNEL, CHAIN[1], perf.DEFERRED, 9], 1011), plain.other(22, words(9, 1, 0x1010), time=1012)]
    recordings = [
        Recording([plain], samples + deferred, facts),
        Recording([plain, copied], [second, *samples]),
        Recording([plain], perf.compressed(samples, 81, 100)),
        Recording([plain], perf.compressed(samples, 83, 100)),
    ]
    inputs = [form for recording in recordings for form in (recording.as_file(), recording.as_pipe())] + [traced().as_pipe(), counted()]
    return inputs, MARKERS + MODULES + ["aarch64", "sched:sched_switch", "sched:sched_waking", "2ELIFREP"]


def rings():
    def call(kind, address, *rest, tid=7):
        return struct.pack("<BBHiQQ", kind, 0, max(len(rest) - 1, 0), tid, 0, address) + words(*rest)

    def steps(*all_steps):
        return b"".join(bytes([step]) + part(body) for step, body in all_steps)

    first = call(1, 7) + call(3, 16, 100 << 16 | 1, 0x1010, 0x1120) + call(3, 32, 5000 << 16 | 1, tid=9)
    later = call(5, 16) + call(6, 16) + call(4, 32) + call(2, 0)
    heap = steps((0, first), (8 + 3, b""), (8, call(1, 8) + call(3, 16, 1 << 16, 0x1010)), (6, b""), (0, later), (8 + 4, b""), (5, b""))
    frames = add_timeline(Capture()).data[256:]
    marks = steps((1, frames), (2, struct.pack("<I", 4000)), (8 + 1, frames))
    return [b"\0" + heap, b"\1" + heap, b"\0" + marks], [words(2**64 - 1), words(2**63), words(0x7FF << 52), words(4_000_000)]


def request():
    def ask(op, flags=0, number=0, pid=7, address=0, tid=7, cpu=0, spec=b""):
        return part(struct.pack("<5IiQii", 1, op, flags, 1000, number, pid, address, tid, cpu) + spec)

    faults = struct.pack("<IHH5Q", 1, 0, 0, 2, 0, 0, 1, 0)
    tracepoint = struct.pack("<I44x", 2) + b"sched:sched_waking"
    events = ask(11, spec=faults) + ask(11, spec=tracepoint) + ask(12, spec=faults) + ask(13) + ask(14)
    after = b"".join(ask(op, number=1) for op in (2, 5, 7, 8, 9, 15, 16, 17, 19, 22, 21, 6)) + ask(18, 16) + ask(10, address=0x1000)
    counting = ask(65) + ask(64, 31, spec=faults) + ask(64, 4, tid=-1, spec=tracepoint) + ask(66) + ask(67)
    counting += b"".join(ask(op, address=handle) for op in (68, 69) for handle in (6, 7))
    inputs = [b"\0" + ask(1, 3) + events + ask(3, 4) + after, b"\1" + ask(1, 1) + events + ask(20) + ask(4) + after]
    inputs += [b"\2" + ask(1, 3) + ask(13) + ask(3, pid=9), b"\0" + counting, b"\1" + counting]
    return inputs, ["ftrace:function", "sched:sched_switch", "../", words(1 << 21), words(10 << 32)]
