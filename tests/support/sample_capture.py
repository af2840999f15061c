"""A made-up capture that uses every table, column and value of the format. See capture_file.py."""

import collections
import hashlib
import math
import struct

from support.capture_file import CHUNKED, ENUMERATIONS, NO_CPU, NONE, ORDINARY, STILL_RUNNING, rows_of

MS = 10**6
LEVELS = ENUMERATIONS["mark_kinds.level"]
CUTS, NO_STACKS = ENUMERATIONS["frames.offset for kind 5"], ENUMERATIONS["frames.offset for kind 6"]
SOURCE_LINES = ["int lex (void) { return 1; }", "int parse (void)", "{", "  return lex () + peek ();", "}"]
# push rbp; call lex; pop rbp; ret
CODE = bytes.fromhex("55 e8faf0ffff 5d c3")


class Builder:
    def __init__(self, spell):
        self.spell = spell
        self.capture = collections.defaultdict(list)

    def add(self, table, *values, columns=None):
        self.capture[table].append(dict(zip(columns or ORDINARY.get(table) or CHUNKED[table], values, strict=True)))
        return len(self.capture[table]) - 1

    def add_all(self, table, *rows):
        for row in rows:
            self.add(table, *row)

    def add_names(self, prefix, files, functions, chains):
        """A function is (name, module, module name, file, line, flags), and a chain lists locations."""
        strings = [*files, *(function[place] for function in functions for place in (0, 2))]
        self.capture[f"{prefix}text"] = rows_of(b"".join(string + b"\0" for string in strings))
        self.add_all(f"{prefix}naming", *([naming] for naming in [4, 2, 1, 3, 3, 0, 3, 3]))
        self.add_all(f"{prefix}files", *([len(path)] for path in files))
        self.add_all(f"{prefix}functions", *((function[1], *function[3:]) for function in functions))
        self.add_all(f"{prefix}locations", *(location for chain in chains for location in chain))
        self.add_all(f"{prefix}chains", *([len(chain)] for chain in chains))

    def add_facts(self):
        spell = self.spell
        self.add("recording", 1, 1, 1000 * MS)
        for key, value in {"title": "app --fast", "command": "app --fast", "directory": "/work", "event": "cpu-clock",
                           "events": "faults", "counters": "cycles", "arch": "x86_64", "kernel": "6.1.0", "unwind": "auto",
                           "date": "2026-01-02T03:04:05+00:00", "comments": "made up"}.items():
            self.add("properties", key.encode(), spell(value))
        self.add_all("properties", (b"target", b"command"), (b"frequency_hz", b"997"), (b"waits", b"stacks"))
        self.add_all("processes", (100, spell("app"), spell("app --fast"), 0, 900 * MS),
                     (200, spell("child"), None, 10 * MS, STILL_RUNNING))
        self.add_all("threads", (100, 0, spell("first"), 0, 900 * MS), (101, 0, spell("worker"), 5 * MS, 800 * MS),
                     (200, 1, spell("other"), 10 * MS, STILL_RUNNING))
        self.add_all("cpus", [0], [3])
        self.add("outsiders", 300, spell("daemon"))
        self.add_all("totals", (spell("faults"), 21, 400, 400), (spell("cycles"), 1000, 400, 100), (spell("idle"), 0, 400, 0))
        self.add("gaps", 700 * MS, 710 * MS, 3, 5)
        self.add_all("diagnostics", (b"lost_samples", 4), (spell("strange"), 2))
        self.add("warnings", spell("Something is missing."))

    def add_code(self):
        spell = self.spell
        self.add_all("modules", (0, b"/work/" + spell("app"), b"0123456789abcdef", 4096, 10**18, 0),
                     (0, b"/usr/lib/" + spell("libz.so"), None, 8192, 10**18, 0), (1, b"[vdso]", b"fedcba98", 0, 0, 0),
                     (2, b"[kernel]", None, 0, 0, 0), (3, b"[jit]", None, 0, 0, 200), (4, b"[unknown]", None, 0, 0, 0),
                     (5, b"[truncated]", None, 0, 0, 0), (6, b"[no stack]", None, 0, 0, 0))
        files = [b"/work/" + spell("parse.c"), b"/work/" + spell("peek.h")]
        functions = [(spell(name), 0, spell("app"), file, line, 0)
                     for name, file, line in [("main", NONE, 0), ("parse", 0, 2), ("lex", 0, 1), ("peek", 1, 1)]]
        others = [(spell("libz.so+0x10"), 1, spell("libz.so"), 1), (spell("clock"), 2, b"[vdso]", 0),
                  (spell("ext4_read"), 3, spell("[ext4]"), 0), (spell("script"), 4, b"[jit]", 0),
                  (b"[unknown]", 5, b"[unknown]", 1), (b"[truncated]", 6, b"[truncated]", 0), (b"[no stack]", 7, b"[no stack]", 0)]
        frames = [(0, 0x100, [(0, NONE, 0)]), (0, 0x1005, [(1, 0, 4)]), (0, 0x1006, [(1, 0, 4), (3, 1, 2)]), (0, 0x110, [(2, 0, 1)])]
        offsets = [[0x10], [0x20], [0xFFFF000000001000], [0x7000], [0], CUTS, NO_STACKS]
        frames += [(1 + i, offset, [(4 + i, NONE, 0)]) for i, some in enumerate(offsets) for offset in some]
        self.add_all("frames", *(frame[:2] for frame in frames))
        self.add_names("", files, functions + [(*other[:3], NONE, 0, other[3]) for other in others], [frame[2] for frame in frames])

        self.add("embedding", 0)
        for path, lines, flags in (files[0], map(spell, SOURCE_LINES), 1), (files[1], [b"\x1a", spell("  return *at;")], 6):
            text = b"".join(line.replace(b"\n", b"") + b"\n" for line in lines)
            self.add("sources", len(path), len(text), flags)
            self.capture["source_bytes"] += rows_of(hashlib.md5(text).digest() + path + text)
        self.add("code", 0, 62, 0x1000, 0x401000, len(CODE), 3)
        self.capture["code_bytes"] = rows_of(CODE)
        self.add_all("code_notes", (0, 0, NONE, 0), (1, 0, 2, 4), (6, 1, NONE, 0))
        self.add_names("code_", files, functions, [frames[1][2], frames[2][2]])

    def add_samples(self):
        spell = self.spell
        main = self.add("stacks", NONE, 0)
        parse = self.add("stacks", main, 1)
        leaves = [parse, self.add("stacks", main, 2), *(self.add("stacks", parse, frame) for frame in range(3, 9))]
        leaves += [self.add("stacks", self.add("stacks", NONE, 9 + cut), 3) for cut in CUTS]
        stackless = [self.add("stacks", NONE, 9 + len(CUTS) + why) for why in NO_STACKS]

        self.add_all("series", (2, 0), (1, 1), (2, 0))
        self.add_all("metrics", (b"cpu", 0, 0, 0, 0), (b"wall", 0, 0, 0, 1), (b"wait", 0, 1, 0, 0), (spell("cycles"), 2, 0, 1, 0),
                     (spell("faults"), 2, 2, 0, 0), (b"allocated", 1, 2, 1, 0))
        plain = ["time_ns", "thread", "cpu", "stack", "weight0", "weight1"]
        for i, stack in enumerate(leaves[:3] * 10 + leaves):
            self.add("samples0", (20 + 10 * i) * MS, i % 3, 3 * (i % 2), stack, MS + i, 2**40 + i, columns=plain)
        for i in range(6):
            self.add("samples2", (30 + i) * MS, 0, NO_CPU, leaves[i], 1 + i, 4096 * i, columns=plain)
        waits = [(parse, 0, 4, NONE, NONE), (parse, 0, 1, 1, leaves[2]), (main, 2, 2, 0, NONE), (main, 0, 2, NONE, NONE)]
        waits += [(stack, 1 - i % 2, 3 * (i % 2), NONE, NONE) for i, stack in enumerate(stackless)]
        for i, (stack, state, *waking) in enumerate(waits):
            self.add("samples1", (500 + 20 * i) * MS, 0, 0, stack, 20 * MS, state, *waking, columns=CHUNKED["samples0"])
        for end in ENUMERATIONS["slices.end"]:
            self.add("slices", (20 + 110 * end) * MS, 100 * MS, end % 3, 3 * (end % 2), end)

    def add_timeline(self):
        spell = self.spell
        for kind in ENUMERATIONS["tracks.kind"]:
            label = spell(f"label{kind}") if kind == 0 or 4 <= kind <= 11 else None
            track = self.add("tracks", kind, label, 3 if kind in (1, 2, 3, 4, 19) else NO_CPU, 0 if kind in (0, 13, 14, 15) else NONE)
            for i, value in enumerate([1, 0 if kind in (3, 19) else kind + 0.5, math.nan]):
                self.add("points", 400 * MS * i, track, *struct.unpack("Q", struct.pack("d", value)))
        for level in LEVELS:
            kind = self.add("mark_kinds", spell("Group"), b"log" if level else spell("frame"), level)
            self.add("marks", (100 + 50 * level) * MS, 0 if level else 200 * MS, kind, NONE if level == LEVELS[-1] else 0)
            self.capture["mark_text"] += rows_of(spell(f"message {level}") + b"\0")


def sample_capture(spell=str.encode):
    """`spell` makes the bytes of each text that a recorded program or a stranger could choose."""
    builder = Builder(spell)
    builder.add_facts()
    builder.add_code()
    builder.add_samples()
    builder.add_timeline()
    return builder.capture


def hostile(word):
    """The word within a formula, markup, quotes, escapes, changes of direction and bytes that are no text."""
    return (f"={word}<b>&amp;<x y='\";]]>,_%s%n\\\x1b[2J\x07\x9b\x7f\r\n\t\u202e\u2066\u200f\u061c\u2028\uffff--".encode()
            + b"\xff\x9b\xed\xa0\x80\xc3")
