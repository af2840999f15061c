"""Captures of the real libsysprof-capture, and ones as later versions write them."""

import gzip
import json
import subprocess

import pytest

from support.emberline import build, info, run
from support.imported import is_cut, metrics, sql, stacks
from support.syscap import KERNEL, USER, Capture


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


@pytest.mark.parametrize("options, expected", [([], {"5": [], "9": ["paint"]}), (["--from", "0.00001"], {"9": ["paint"]})])
def test_a_mark_stays_with_its_process_in_firefox_though_that_has_no_samples(write, options, expected):
    capture = Capture().add(4, 5, 0, b"app\0").add(4, 9, 0, b"shell\0").sample(5, 10, USER, 0x10)
    capture.add(10, 9, 20_000, capture.pack("q24s40s", 500, b"ui", b"frame") + b"paint\0")
    threads = json.loads(run("export", write(capture.data), "--format", "firefox", *options).stdout)["threads"]
    assert {thread["pid"]: [data["message"] for data in thread["markers"]["data"]] for thread in threads} == expected
