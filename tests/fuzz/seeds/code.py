"""Code, its tables, and the lists that name it."""

import struct

from seeds.imports import CXX, NAMES, RUST
from seeds.parts import part
from support.perf_data import words

TEXT, EH_FRAME, GO_TABLE, GO_DATA, STACK = 0x1000, 0x2000, 0x4000, 0x5000, 0x7000_0000
ROOT, MIDDLE, LEAF = 0, 0x20, 0x40  # each calls the next


class Machine:
    def __init__(self, number, word, functions, returns, registers, rules):
        self.number, self.word, self.returns, self.registers, self.rules = number, word, returns, registers, rules
        self.text = b"".join(bytes.fromhex(code).ljust(0x20, b"\0") for code in functions)

    def stack(self):
        """The leaf has one word of its own; its caller has a frame record."""
        values = [0, TEXT + self.returns[1], 0, TEXT + self.returns[0], 0, 0, 0, 0]
        return struct.pack(f"<8{'Q' if self.word == 8 else 'I'}", *values)

    def frames(self, is_eh, leaf=None):
        def entry(body):
            return struct.pack("<I", len(body) + -len(body) % 4) + body + bytes(-len(body) % 4)

        column, initial, *programs = self.rules
        head = b"\0\0\0\0\1zR\0" if is_eh else b"\xff\xff\xff\xff\1\0"
        table = entry(head + bytes([1, 128 - self.word, column]) + b"\1\x1b" * is_eh + bytes.fromhex(initial))
        for start, program in zip((ROOT, MIDDLE, LEAF), [*programs[:2], leaf or programs[2]]):
            if is_eh:
                place = struct.pack("<IiIB", len(table) + 4, TEXT + start - EH_FRAME - len(table) - 8, 0x20, 0)
            else:
                place = struct.pack("<I2" + "IQ"[self.word == 8], 0, TEXT + start, 0x20)
            table += entry(place + bytes.fromhex(program))
        return table + bytes(4 * is_eh)

    def sample(self, *sections, flags=1):
        fp, sp, n = self.registers
        registers = [{fp: STACK + 2 * self.word, sp: STACK}.get(place, 0) for place in range(n)]
        chain = words(TEXT + LEAF + 4, *(TEXT + place for place in reversed(self.returns)), 0x10010, 0x11010)
        parts = [words(*registers), self.stack(), chain, self.text, *sections]
        return bytes([self.number, flags, LEAF + 4]) + b"".join(map(part, parts))


X86_64 = Machine(
    0, 8,
    ["31ed ffd0 e817000000 f4", "55 4889e5 e817000000 c9 c3", "53 4889fb 85c0 7402 5b c3 4883ec08 4883c408 5b ebde",
     "48c7c00f000000 0f05"],
    (9, MIDDLE + 9), (6, 7, 8), (16, "0c0708 9001", "0710", "41 0e10 8602 43 0d06", "41 0e10 8302"),
)  # fmt: skip
X86 = Machine(
    1, 4,
    ["31ed ffd0 e817000000 f4", "55 89e5 90 e817000000 c9 c3", "53 89c3 90 85c0 7402 5b c3 83e4f0 c20400", "58 b877000000 cd80"],
    (9, MIDDLE + 9), (6, 7, 8), (8, "0c0404 8801", "0708", "41 0e08 8502 42 0d05", "41 0e08 8302"),
)  # fmt: skip
ARM64 = Machine(
    2, 8,
    ["00003fd6 07000094 000020d4", "fd7bbfa9 fd030091 06000094 fd7bc1a8 c0035fd6",
     "fd7bbfa9 400000b4 ff4300d1 ff430091 fd7bc1a8 bf2303d5 c0035fd6", "681180d2 010000d4"],
    (8, MIDDLE + 12), (29, 31, 32), (30, "0c1f00", "071e", "44 0e10 9d02 9e01", "44 0e10 9d02 9e01"),
)  # fmt: skip

# As for a PLT, a realigned stack, and one of each other kind of operation.
EXPRESSIONS = ["0f0b 7708 8000 3f1a 3b2a 3324 22", "0f03 760006 100602 7600 160302 7708",
               "0f1c 7710 0801 12 14 16 17 13 1e 20 1f 19 31 1b 32 1d 280100 96 2f0000 2300 9401"]  # fmt: skip


def go_tables():
    """Of Go 1.20, with a call inlined into the leaf."""
    names = b"runtime.goexit\0main.main\0main.leaf\0runtime.asyncPreempt\0"
    programs = b"\0" + b"\x12\x20\0" + b"\x02\x20\0" + b"\x16\x20\0" + b"\0\x02\x02\x08\x01\x16\0"
    index = records = b""
    for start, name, flags in [(ROOT, 0, 1), (MIDDLE, 15, 0), (LEAF, 25, 0)]:
        index += struct.pack("<II", start, 32 + len(records))
        records += struct.pack("<10I4B3I4I", start, name, 0, 0, 1, 4, 7, 3, 0, 9, 0, flags, 0, 4, 0, 0, 10, 0, 0, 0, 328)
    parts = [names, bytes(4), b"main.go\0", programs, index + struct.pack("<II", 0x60, 0) + records]
    offsets = [72 + sum(map(len, parts[:n])) for n in range(5)]
    table = struct.pack("<I2xBB", 0xFFFFFFF1, 1, 8) + words(3, 1, TEXT, *offsets) + b"".join(parts)
    module = {0: GO_TABLE, 1: GO_TABLE + 72, 20: TEXT, 22: TEXT, 40: GO_DATA}
    return table, words(*(module.get(place, 0) for place in range(41))) + struct.pack("<4I", 0, 35, 0, 5)


def unwind():
    names = ["__libc_start_main", "exit", CXX]
    starts = [1 + sum(len(name) + 1 for name in names[:n]) for n in range(3)]
    symbols = bytes(24) + b"".join(struct.pack("<IBxHQQ", at, 0x12, 1, TEXT + 0x20 * n, 0x20) for n, at in enumerate(starts))
    inputs = [X86_64.sample(X86_64.frames(True, leaf)) for leaf in EXPRESSIONS]
    inputs.append(X86_64.sample(b"", b"", b"", b"", symbols, "\0".join(["", *names, ""]).encode(), flags=0))
    for machine in (X86_64, X86, ARM64):
        inputs += [machine.sample(), machine.sample(machine.frames(True)), machine.sample(b"", machine.frames(False), flags=2)]
    inputs += [machine.sample(b"", b"", *go_tables()) for machine in (X86_64, ARM64)]
    code = "f30f1efa 488d65f0 4883e4f0 4881ec00010000 ff2500000000 41ffd3 48896c2408 c8100000 0f0b 5f2403d5 bf030091 e00f1ff8 20001fd6"
    texts = ["runtime.mcall", "runtime.sigtramp", "runtime.text", "_thread_db_pthread_start_routine", "zRS", "zPLR"]
    return inputs, [*map(bytes.fromhex, code.split()), *texts, words(STACK + 16), words(TEXT + 0x60), words(0x10010)]


def code_lists():
    def record(kind, time, body):
        return struct.pack("<IIQ", kind, 16 + len(body), time) + body

    dump = struct.pack("<6IQQ", 0x4A695444, 1, 40, 62, 0, 7, 0, 0)
    for index, name in enumerate(["JS:*f /a.js:1:2", CXX, "draw"]):
        dump += record(0, 10 * index, words(7, 0x1000, 0x1000, 0x100, index) + name.encode() + b"\0")
    dump += record(1, 25, words(7, 0x1200, 0x1000, 0x1200, 0x100, 1))
    files = [
        (b"j", f"1000 80 JS:~parse file:///a.js:12:3\n0x1080 80 LazyCompile:* /a.js:1\n1100 100 {RUST}\n1180 8 f\n".encode()),
        (b"j", dump),
        (b"k", f"1000 T _stext\n1000 t __start\n1080 W {CXX}.cold\n1100 t ext4_read\t[ext4]\n1200 d data\n".encode()),
        (b"m", b"1000-1100 r-xp 0 08:01 5  /opt/app (deleted)\n1100-1200 rwxp 0 0:0 0\n1200-1300 r-xp 0 0:0 0 [vdso]\n"),
    ]
    return [kind + b"\x32" + words(0x1000) + file for kind, file in files], NAMES + ["Eval:", "/jit-7.dump", "f" * 16]


def line_tables() -> tuple[list[bytes], list[bytes | str]]:
    """Of versions 4 and 5, with lengths of 32 and of 64 bits, and a program that has every opcode."""
    operands = bytes([0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1])
    program = b"\0\x09\x02" + struct.pack("<Q", 0x100) + b"\x01\x02\x04\x03\x7f\x04\x01\x05\x02\x06\x07\x08\x09\x10\0"
    program += b"\x0a\x0b\x0c\x01\0\x02\x04\x01\x2f\x4b\0\x01\x01"
    inputs = []
    for version, offset in [(4, "I"), (5, "I"), (5, "Q")]:
        place = struct.pack(f"<{offset}", 1)
        old_lists = b"src\0\0main.c\0\x01\0\0\0"
        # Directories by line_strp; files by strp, with their directory and MD5.
        new_lists = b"\x01\x01\x1f\x01" + place + b"\x03\x01\x0e\x02\x0b\x05\x1e\x02" + 2 * (place + b"\0" + bytes(range(16)))
        header = bytes([1, 1, 1, 0xFB, 14, 13]) + operands + (new_lists if version == 5 else old_lists)
        table = struct.pack("<H", version) + b"\x08\0" * (version == 5) + struct.pack(f"<{offset}", len(header)) + header
        table += 2 * program
        length = b"\xff" * 4 * (offset == "Q") + struct.pack(f"<{offset}", len(table))
        inputs.append(b"\x10" + part(b"\0/src\0") + part(b"\0main.c\0") + length + table)
    return inputs, [b"\0\x09\x02", b"\0\x01\x01", b"\0\x08\x03a\0\0\0\0", b"\xff\xff\xff\xff\x0f"]
