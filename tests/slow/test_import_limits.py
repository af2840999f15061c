"""Files of other tools that are past a limit. Each is refused within caps on memory and time."""

import struct

import pytest

from support import perf_data
from support.emberline import SANITIZED
from support.limits import MIB, refusal, repeated, run_capped, zstd
from support.perf_data import Event, Recording, words
from support.pprof import Profile, field, varint
from support.syscap import USER, Capture

GIB = 1 << 30
DEPTH = "more frames than the limit of 1000000"
NAME = "longer than the limit of 1 MiB"
EXPANSION = "more than the limit of 10000 times its size"
MEMORY = "more memory than the limit of"
SCRIPT = b"app 7 1.000001: 1 cycles:\n"
EVENT = Event()
PIPE = Recording([EVENT], [EVENT.sample([0x10])]).as_pipe()
SYSCAP = Capture().sample(5, 1, USER, 0x10).data


def one_sample():
    return Profile("samples/count").sample("main", 1)


def inlined(n_lines, stacks):
    """The location 9 has so many functions inlined into each other."""
    profile = one_sample().add(4, field(1, 9) + field(4, field(1, 100)) * n_lines)
    return profile.encode() + b"".join(field(2, field(1, stack) + field(2, 1)) for stack in stacks)


def one_name_everywhere():
    profile = one_sample().add(5, field(1, 9) + field(2, 6))
    locations = b"".join(field(4, field(1, key) + field(4, field(1, 9))) for key in range(10, 5000))
    sample = field(2, field(1, b"".join(map(varint, range(10, 5000)))) + field(2, 1))
    profile.strings += [""] * (6 - len(profile.strings)) + ["f" * MIB]
    return zstd(profile.encode() + locations + sample)


def huge_header(**fields):
    data = bytearray(Recording([EVENT], [EVENT.sample([0x10])]).as_file())
    for name, value in fields.items():
        struct.pack_into("<Q", data, {"attr_size": 16, "attrs_size": 32}[name], value)
    return bytes(data)


CASES = {
    "folded, deep": (lambda: b"a;" * 10**6 + b"a 1\n", DEPTH),
    "folded, deep by inlining": (lambda: b"a;b 1\n" + (b"a;" + b"b_[i];" * 999) * 1001 + b"a 1\n", DEPTH),
    "folded, long name": (lambda: b"a;" + b"b" * (MIB + 1) + b" 1\n", NAME),
    "folded, gigabyte line": (lambda: repeated(b"a;b 1\n" * 50000, b"a;", GIB, 1000), "line 50001, the line is longer than the limit of 64 MiB"),
    "folded, bomb": (lambda: repeated(b"a;b 1\n", b"# " + b"." * 1000 + b"\n", 64 * GIB), EXPANSION),
    "folded, wide window": (lambda: zstd(b"a;b 1\n", "--long=31"), "window is larger than the limit of 256 MiB"),
    "perf script, deep": (lambda: SCRIPT + b"\t10 f (m)\n" * (10**6 + 1), DEPTH),
    "perf script, long name": (lambda: SCRIPT + b"\t10 f (m)\n\t10 " + b"f" * MIB + b" (m)\n", NAME),
    "perf script, gigabyte line": (lambda: repeated(SCRIPT + b"\t10 f (m)\n" * 30000, b"f", GIB, 1000), "limit of 64 MiB"),
    "perf script, bomb": (lambda: repeated(SCRIPT, b"\t10 " + b"f" * 9000 + b" (m)\n\n" + SCRIPT, 64 * GIB), EXPANSION),
    "perf script, events": (lambda: b"".join(b"app 7 1.000001: 1 e%d:\n" % n for n in range(4097)), "events than the limit of 4096"),
    "pprof, deep": (lambda: inlined(1, [b"\t" * (10**6 + 1)]), DEPTH),
    "pprof, deep by inlining": (lambda: inlined(10**5, [b"\t" * 10**5]), DEPTH),
    "pprof, long name": (lambda: one_sample().add(6, b"f" * (MIB + 1)).encode(), NAME),
    "pprof, long stack": (lambda: Profile("a/b").sample("f" * 2000, 1).encode() + field(2, field(1, b"\1" * 10**6) + field(2, 1)), "limit of 1 GiB"),
    "pprof, one name everywhere": (one_name_everywhere, EXPANSION),
    "pprof, huge record": (lambda: one_sample().encode() + b"\x12" + varint(2**40), "larger than the limit of 256 MiB"),
    "pprof, types": (lambda: Profile(*(f"t{n}/count" for n in range(33))).encode(), "values than the limit of 32"),
    "pprof, labels": (lambda: one_sample().encode() + field(2, field(2, 1) + field(3, field(1, 1)) * 1025), "labels than the limit of 1024"),
    "pprof, bomb": (lambda: repeated(one_sample().encode(), field(99, bytes(5000)), 64 * GIB), EXPANSION),
    "sysprof, bomb": (lambda: repeated(SYSCAP, SYSCAP[256:], 64 * GIB), EXPANSION),
    "sysprof, huge count": (lambda: SYSCAP[:280] + b"\xff\xff" + SYSCAP[282:], "length does not fit"),
    "perf.data, bomb": (lambda: repeated(PIPE, perf_data.record(99, bytes(8000)), 64 * GIB), EXPANSION),
    "perf.data, events": (lambda: Recording([EVENT] * 4097, []).as_file(), "events than the limit of 4096"),
    "perf.data, events in a pipe": (lambda: Recording([EVENT] * 4097, []).as_pipe(), "events than the limit of 4096"),
    "perf.data, huge count": (lambda: huge_header(attrs_size=2**62), "at byte"),
}


@pytest.mark.parametrize("name", CASES)
def test_past_a_limit(tmp_path, name):
    make, cause = CASES[name]
    (tmp_path / "input").write_bytes(make())
    assert cause in refusal(tmp_path / "input")


def test_a_bomb_in_the_records_of_perf_data(tmp_path):
    unknown = perf_data.record(99, bytes(65520))
    packed = zstd(unknown * 2048, "-19")
    records = [perf_data.record(83, words(len(packed)) + packed + bytes(-len(packed) % 8))] * 400
    (tmp_path / "input").write_bytes(zstd(PIPE + b"".join(records)))
    assert EXPANSION in refusal(tmp_path / "input")


GROWING = {
    "perf script": lambda: repeated(b"", b"a 7 1.1: e:\n", 8 * GIB, 1000),
    "pprof": lambda: repeated(one_sample().encode(), field(6, b""), 8 * GIB, 1000),
    "pprof, by inlining": lambda: inlined(10**5, [b"\t" + b"\1" * n for n in range(1000)]),
    "sysprof": lambda: repeated(SYSCAP, SYSCAP[256:], 128 * MIB, 1000),
    "perf.data": lambda: repeated(PIPE, EVENT.sample([0x10]), 8 * GIB, 1000),
}


@pytest.mark.skipif(SANITIZED, reason="ASan cannot run under a cap on memory")
@pytest.mark.parametrize("name", GROWING)
def test_more_than_memory_holds(tmp_path, name):
    (tmp_path / "input").write_bytes(GROWING[name]())
    assert MEMORY in refusal(tmp_path / "input", memory=200 * MIB)


def test_a_pattern_that_backtracks_for_ever_drops_nothing(tmp_path):
    profile = Profile("samples/count").add(7, "(a|aa|a*a)+b")
    for n in range(100):
        profile.sample(f"main;{'a' * 60}b{n}b", 1)
    (tmp_path / "input").write_bytes(profile.encode())
    assert len(run_capped("export", tmp_path / "input", "--format", "folded").stdout.splitlines()) == 100
