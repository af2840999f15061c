"""Captures of the real sysprof-cli and libsysprof-capture, and ones as later versions write them."""

import functools
import gzip
import os
import struct
import subprocess

import pytest

from support.emberline import build, folded, info, report, share
from support.imported import is_cut, metrics, sql, stacks
from support.polkit import polkit
from support.processes import started, wait_until

USER, KERNEL = 2**64 - 512, 2**64 - 128


def record(enter, capture, options, program, *args):
    # Without a terminal it complains that it has no polkit agent, which must not be fatal.
    command = [*enter, "env", "-u", "G_DEBUG", "sysprof-cli", "--force", *options, capture, "--", program, *args]

    def has_mappings():
        """Sysprof asks for them while the program runs, and on a busy machine may be too late."""
        subprocess.run(command, check=True, timeout=120)
        return capture.read_bytes().count(bytes(program) + b"\0") > 1

    wait_until(has_mappings, timeout=300)


@pytest.fixture(scope="module")
def sysprof():
    """Records with sysprofd on a private bus."""
    if os.geteuid() != 0:
        pytest.skip("needs root")
    with open("/usr/share/polkit-1/actions/org.gnome.sysprof3.policy") as policy, polkit({}) as enter:
        subprocess.run([*enter, "sh", "-c", "cat > /usr/share/polkit-1/actions/sysprof.policy"], stdin=policy, check=True)
        with started(*enter, "/usr/libexec/sysprofd"):
            ask = "--dest=org.freedesktop.DBus / org.freedesktop.DBus.NameHasOwner string:org.gnome.Sysprof3"
            wait_until(lambda: b"true" in subprocess.check_output(
                [*enter, "dbus-send", "--system", "--print-reply", *ask.split()]))
            yield functools.partial(record, enter)


def is_mostly_in_outer(capture):
    return share(folded(capture, "--process", "sysprofed"), lambda frames: ";main;outer;" in ";".join(frames)) > 0.8


def test_bundled_symbols_name_a_program_that_is_gone(sysprof, tmp_path):
    program = build(tmp_path / "sysprofed", "split.c", "-fno-omit-frame-pointer")
    sysprof(tmp_path / "capture", [], program, "600")
    program.unlink()
    assert is_mostly_in_outer(tmp_path / "capture")
    assert info(tmp_path / "capture")["warnings"] == []
    assert int(sql(tmp_path / "capture", "select count(*) from counter_values")[0][0]) > 0


def test_without_symbols_only_the_very_file_gives_names(sysprof, tmp_path):
    program = build(tmp_path / "sysprofed", "split.c", "-fno-omit-frame-pointer")
    sysprof(tmp_path / "capture", ["--no-decode"], program, "600")
    assert is_mostly_in_outer(tmp_path / "capture")
    build(tmp_path / "other", "split.c").replace(program)
    assert not any("outer" in frames for _, frames, _ in folded(tmp_path / "capture", "--process", "sysprofed"))


def test_allocations_of_a_real_program(sysprof, tmp_path):
    program = build(tmp_path / "allocates", "allocates.c")
    sysprof(tmp_path / "capture", ["--memprof"], program)
    for metric, expected in {"allocated": (10000, 500000), "allocations": (10, 100), "leaked": (10000, 0)}.items():
        totals = {row["name"]: row["total"] for row in report(tmp_path / "capture", "--metric", metric)["rows"]}
        assert (totals["keep"], totals.get("borrow", 0)) == expected


def test_counters_marks_logs_and_generated_code(tmp_path):
    flags = subprocess.check_output(["pkg-config", "--cflags", "--libs", "sysprof-capture-4"], text=True).split()
    path = tmp_path / "capture"
    subprocess.run([build(tmp_path / "writer", "writes-syscap.c", *flags), path], check=True)

    assert stacks(path) == {"app;loop;draw": 1}
    totals = {name: total for name, _, _, total in metrics(path)[1:]}
    assert totals == {"allocated": 120, "allocations": 2, "leaked": 100, "peak": 120}
    assert sql(path, "select duration_ns, name, message from marks") == [("500", "frame", "first"), ("0", "log", "careful")]
    values = sql(path, "select name, value from counters join counter_values on id = counter_id where kind = 'program'")
    assert [(name, float(value)) for name, value in values] == [("App: Queue", -7), ("App: Load", 0.5)]


class Capture:
    def __init__(self, order="<"):
        self.order = order
        self.data = b"\x5e\x97\xca\xfd\1" + bytes([order == "<"]) + self.pack("2x64sqq168x", b"", 1000, 0)

    def pack(self, layout, *values):
        return struct.pack(self.order + layout, *values)

    def add(self, kind, pid, time, body=b""):
        body += bytes(-len(body) % 8)
        self.data += self.pack("HhiqB7x", 24 + len(body), 0, pid, 1000 + time, kind) + body
        return self

    def sample(self, pid, time, *addresses):
        return self.add(2, pid, time, self.pack(f"H2xi{len(addresses)}Q", len(addresses), pid, *addresses))

    def map(self, pid, time, start, path):
        return self.add(3, pid, time, self.pack("4Q", start, start + 0x1000, 0, 0) + path + b"\0")

    def file(self, path, content):
        for part, is_last in [(content[:9], 0), (content[9:], 1 if self.order == "<" else 128)]:
            self.add(13, -1, 0, self.pack("BxH256s", is_last, len(part), path) + part)
        return self


@pytest.mark.parametrize("order", "<>")
def test_a_later_version_in_either_byte_order(write, order):
    capture = Capture(order).sample(5, 10, KERNEL, 0xFFFFFFFF81000110, USER, 0x1010, 0x1120)
    capture.add(4, 5, 20, b"app\0").map(5, 20, 0x1000, b"/opt/app\0@" + b"ab" * 20).add(17, -1, 0, bytes(8))
    capture.file(b"/proc/kallsyms.gz", gzip.compress(b"ffffffff81000100 T sys_read\nffffffff81000200 T other\n"))
    symbols = capture.pack("QQII8x", 0x1000, 0x1100, 5, 96) + capture.pack("QQII8x", 0x1120, 0x1121, 5, 101)
    capture.file(b"__symbols__.gz", gzip.compress(symbols + bytes(32) + b"read\0In File /opt/app+0x120\0"))
    path = write(gzip.compress(capture.data))

    assert stacks(path) == {"app;app+0x11f;read;sys_read_[k]": 1}
    assert info(path)["unnamed_modules"][0]["build_id"] == "ab" * 20
    assert info(path)["diagnostics"] == {"skipped_records": 1}


def test_forks_execs_and_new_mappings_count_from_their_time(write):
    capture = Capture().add(4, 5, 0, b"sh\0").map(5, 0, 0x1000, b"/sh")
    for pid, time in [(6, 15), (6, 25), (6, 35), (5, 35)]:
        capture.sample(pid, time, USER, 0x1010)
    capture.map(6, 30, 0x1000, b"/plugin").add(4, 6, 20, b"cc\0").map(6, 21, 0x1000, b"/cc")
    capture.add(5, 5, 10, capture.pack("i", 6))
    assert stacks(write(capture.data)) == {"sh;sh+0x10": 2, "cc;cc+0x10": 1, "cc;plugin+0x10": 1}


def test_bad_ends_and_bad_frames(write, refusal):
    data = Capture().sample(5, 1, USER, 0x10).sample(5, 2, USER, 0x10).data
    assert metrics(write(data[:-1]))[0][2] == 1 and is_cut(write(data[:-1]))
    assert info(write(data + bytes(4096)))["warnings"] == []
    assert "ignored" in info(write(data + b"Profiler stopped.\n"))["warnings"][0]
    assert "Sysprof capture, but at byte 256" in refusal(data[:280] + b"\xff" + data[281:])
    assert "header" in refusal(data[:100])
