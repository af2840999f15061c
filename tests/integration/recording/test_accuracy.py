"""The figures are the ones that the program really has."""

import math
import os
import re
import subprocess

from pytest import approx
from support.emberline import WORKLOADS, assert_split, build, folded, info, record, report, rows, share


def test_known_split(capture, split):
    record(capture, "--", split, 1000)
    assert_split(capture)
    facts = info(capture)
    assert facts["complete"]
    assert facts["metrics"][0]["name"] == "cpu"
    assert facts["metrics"][0]["weight"] == approx(1e9, rel=0.1)


def test_the_rate_changes_no_time(capture, split):
    record(capture, "-F", 3000, "--", split, 400)
    metric = info(capture)["metrics"][0]
    assert metric["samples"] == approx(1200, rel=0.15)
    assert metric["weight"] == approx(4e8, rel=0.15)


def test_a_pinned_thread_is_on_its_cpu_alone(capture, public):
    cpus = sorted(os.sched_getaffinity(0))[-2:]
    record(capture, "--", build(public / "pinned", "pinned.c"), 400, *cpus)
    for cpu in cpus:
        lanes = report(capture, "--view", "cpus", "--thread", f"on-{cpu}")["rows"]
        assert [lane["cpu"] for lane in lanes if lane["total"] > 0] == [cpu]
        assert lanes[0]["total"] == approx(4e8, rel=0.25)


def test_sleep_costs_nothing(capture, split):
    record(capture, "--", "sh", "-c", f"sleep 0.5; exec {split} 200")
    assert info(capture)["duration_ns"] > 7e8
    assert report(capture)["total"] == approx(2e8, rel=0.15)
    assert "half" not in rows(capture, "--to", 0.5)


def test_sqlite_agrees_with_perf(capture, public):
    """Both watch the same run, so that only sampling noise is between them."""
    data = public / "perf.data"
    perf = ["perf", "record", "-q", "-N", "-e", "cpu-clock", "-F", "1301", "-o", data]
    with open(WORKLOADS / "heavy.sql") as query:
        record(capture, "--", *perf, "--", "/usr/bin/sqlite3", stdin=query)

    def perf_report(*args):
        command = ["perf", "report", "-i", data, "--stdio", "-q", "-F", "sample,sym", *args]
        text = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        return [(name, int(count)) for count, name in re.findall(r"^\s*(\d+)\s+\[.\] (\S+)", text, re.M)]

    n_theirs = sum(count for _, count in perf_report())
    # Where the library is stripped, perf has a row for each address.
    theirs = [(name, count) for name, count in perf_report() if name.startswith("sqlite3")][:8]
    assert len(theirs) == 8

    ours = folded(capture, "--process", "sqlite3")
    n_ours = sum(weight for _, _, weight in ours) / 1e9 * 997
    for name, count in theirs:
        expected = count / n_theirs
        noise = math.sqrt(expected * (1 - expected) * (1 / n_theirs + 1 / n_ours))
        assert share(ours, lambda frames: frames[-1] == name) == approx(expected, abs=5 * noise), name
