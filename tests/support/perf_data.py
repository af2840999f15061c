"""Writes perf.data files record by record, for what this machine's perf cannot be made to record."""

import struct
import subprocess
from dataclasses import dataclass, field

IP, TID, TIME, ADDR, READ, CALLCHAIN, ID, CPU, PERIOD = (1 << bit for bit in range(9))
BRANCH_STACK, REGS_USER, STACK_USER, IDENTIFIER = 1 << 11, 1 << 12, 1 << 13, 1 << 16
FREQ, SAMPLE_ID_ALL, COMM_EXEC = 1 << 10, 1 << 18, 1 << 24
KERNEL, USER, HYPERVISOR, GUEST_KERNEL, GUEST_USER = range(1, 6)
IN_KERNEL, IN_USER, DEFERRED = (2**64 - n for n in (128, 512, 640))
FEATURES = {"build_ids": 2, "host": 3, "release": 4, "arch": 6, "command": 11}
ROUND = struct.pack("<IHH", 68, 0, 8)


def words(*values):
    return struct.pack(f"<{len(values)}Q", *values)


def padded(text):
    return text.encode().ljust((len(text.encode()) + 8) // 8 * 8, b"\0")


def record(kind, body, misc=0):
    return struct.pack("<IHH", kind, misc, 8 + len(body)) + body


def compressed(records, kind, piece):
    """As `perf record -z` does, in pieces that ignore where the records end."""
    packed = subprocess.run(["zstd", "-c"], input=b"".join(records), capture_output=True, check=True).stdout
    pieces = [packed[at : at + piece] for at in range(0, len(packed), piece)]
    return [record(kind, part if kind == 81 else words(len(part)) + part + bytes(-len(part) % 8)) for part in pieces]


@dataclass
class Event:
    fields: int = IP | TID | TIME | PERIOD | CALLCHAIN
    type: int = 0
    config: int = 0
    period: int = 1000
    flags: int = SAMPLE_ID_ALL | COMM_EXEC | 1 << 20  # and no guests, as perf has it
    id: int = 1
    branches: int = 0
    registers: int = 0

    def attr(self):
        head = struct.pack("<II5Q", self.type, 128, self.config, self.period, self.fields, 0, self.flags)
        return (head.ljust(72, b"\0") + words(self.branches, self.registers)).ljust(128, b"\0")

    def context(self, pid, time, cpu):
        parts = [(TID, struct.pack("<ii", pid, pid)), (TIME, words(time)), (ID, words(self.id)), (CPU, words(cpu))]
        return b"".join(part for bit, part in parts if self.fields & bit)

    def sample(self, chain, time=10, pid=7, period=1, cpu=0, mode=USER, rest=b""):
        """`chain` is leaf first, and has the user's marker put before it unless it has one."""
        chain = list(chain) if chain[0] > 2**64 - 4096 else [IN_USER, *chain]
        body = words(self.id) * bool(self.fields & IDENTIFIER) + words(chain[1]) + self.context(pid, time, cpu)
        body += words(period) * bool(self.fields & PERIOD) + words(len(chain), *chain) * bool(self.fields & CALLCHAIN)
        return record(9, body + rest, mode)

    def other(self, kind, body, misc=0, pid=7, time=0):
        trailer = self.context(pid, time, 0) + words(self.id) * bool(self.fields & IDENTIFIER)
        return record(kind, body + trailer * bool(self.flags & SAMPLE_ID_ALL), misc)

    def name(self, name, pid=7, time=0, is_exec=False):
        return self.other(3, struct.pack("<ii", pid, pid) + padded(name), is_exec << 13, pid, time)

    def fork(self, pid, parent, time):
        return self.other(7, struct.pack("<iiiiQ", pid, parent, pid, parent, time), 0, parent, time)

    def map(self, path, start, size=0x10000, offset=0, pid=7, time=0, mode=USER):
        return self.other(1, struct.pack("<ii", pid, pid) + words(start, size, offset) + padded(str(path)), mode, pid, time)

    def kernel_map(self, path, start, size=0x1000000, offset=0):
        return self.map(path, start, size, offset, pid=-1, mode=KERNEL)


@dataclass
class Recording:
    events: list
    records: list
    facts: dict = field(default_factory=lambda: {"host": "elsewhere", "release": "5.0", "arch": "x86_64"})

    def features(self):
        def text(value):
            return struct.pack("<I", len(padded(value))) + padded(value)

        def encode(key, value):
            if key == "command":
                return struct.pack("<I", len(value)) + b"".join(map(text, value))
            if key != "build_ids":
                return text(value)
            ids = [struct.pack("<i24s", -1, bytes.fromhex(id)) + padded(str(path)) for path, id in value.items()]
            return b"".join(record(0, one, USER) for one in ids)

        return sorted((FEATURES[key], encode(key, value)) for key, value in self.facts.items())

    def as_pipe(self):
        attrs = [record(64, event.attr() + words(event.id)) for event in self.events]
        features = [record(80, words(bit) + body) for bit, body in self.features()]
        return b"PERFILE2" + words(16) + b"".join(attrs + features + self.records)

    def as_file(self):
        ids = words(*(event.id for event in self.events))
        attrs = b"".join(event.attr() + words(104 + 8 * i, 8) for i, event in enumerate(self.events))
        data, features = b"".join(self.records), self.features()
        start = 104 + len(ids) + len(attrs)
        table, at = b"", start + len(data) + 16 * len(features)
        for _, body in features:
            table += words(at, len(body))
            at += len(body)
        bits = sum(1 << bit for bit, _ in features)
        header = b"PERFILE2" + words(104, 144, 104 + len(ids), len(attrs), start, len(data), 0, 0, bits, 0, 0, 0)
        return header + ids + attrs + data + table + b"".join(body for _, body in features)
