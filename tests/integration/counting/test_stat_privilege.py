"""Counting as an ordinary user: with a real polkit that allows or denies, and the helper's guards."""

import errno
import json
import os
import platform
import struct
from pathlib import Path

import pytest
from support.counting import counter, needs_exact_threads, value
from support.helper import event_spec, helper, sleeper
from support.polkit import OTHER_USER, as_user, user_runs

PARANOID = int(Path("/proc/sys/kernel/perf_event_paranoid").read_text())
pytestmark = [
    pytest.mark.skipif(os.geteuid() != 0, reason="needs root to set up polkit"),
    pytest.mark.skipif(PARANOID < 2, reason="this kernel needs no helper"),
]
needs_user_events = pytest.mark.skipif(PARANOID > 2, reason="this kernel allows nothing without the helper")
EVENTS = "page-faults,context-switches,syscalls:sys_enter_madvise,task-clock"

# From src/events/wire.h and linux/perf_event.h.
OPEN_COUNTER, OPEN_RING, ENABLE, DISABLE, READ, CLOSE = range(64, 70)
SOFTWARE, TRACEPOINT, RAW, BREAKPOINT = 1, 2, 4, 5
FAULTS = event_spec(SOFTWARE, 2)


def user_counts(public, answers, *args):
    output, errors = user_runs(public, answers, "stat", "--json", *args)
    return json.loads(output), errors


@needs_exact_threads
def test_allowed_counts_the_kernel_and_tracepoints_by_thread(public, pages):
    result, errors = user_counts(public, {"own": "YES"}, "--per-thread", "-e", EVENTS + ",sched:no_such", pages)
    assert 20000 <= value(result, "page-faults", thread="toucher") < 20050
    assert value(result, "context-switches", thread="toucher") >= 1
    assert value(result, "syscalls:sys_enter_madvise", thread="toucher") >= 1
    assert "no such tracepoint" in counter(result, "sched:no_such", thread="toucher")["cause"]
    assert result["warnings"] == [] and not any("user_only" in c for c in result["counters"])


@needs_user_events
@needs_exact_threads
def test_denied_counts_user_code_and_says_so(public, pages):
    result, errors = user_counts(public, {}, "--per-thread", "-e", EVENTS, pages)
    faults = counter(result, "page-faults", thread="toucher")
    assert 20000 <= faults["value"] < 20050 and faults["user_only"]
    assert value(result, "task-clock", thread="toucher") > 190e6
    for name in ["context-switches", "syscalls:sys_enter_madvise"]:
        absent = counter(result, name, thread="toucher")
        assert absent["value"] is None and absent["cause"].startswith("forbidden")
    assert "Only events in user code" in errors and "authorisation was refused" in result["warnings"][0]


@needs_user_events
def test_nobody_is_asked_for_what_needs_no_right(public):
    assert user_counts(public, {}, "-e", "faults:u,task-clock", "true")[1] == ""


def test_cpus_and_strangers_need_the_systems_action(public):
    with sleeper(*as_user(OTHER_USER)) as (pid, _, _):
        for target in [["-a"], ["-p", pid], ["-t", pid]]:
            args = [*target, "-e", "cpu-clock", "--duration", 0.02]
            assert "authorisation was refused" in user_runs(public, {"own": "YES"}, "stat", *args, status=1)[1]
            assert counter(user_counts(public, {"system": "YES"}, *args)[0], "cpu-clock").get("cause", "Nothing ran here.") == "Nothing ran here."


def test_a_user_is_told_why_tracepoints_are_few(public):
    output, _ = user_runs(public, {}, "events", "sched")
    assert "sched:sched_switch" in output and "Only root can list tracepoints" in output


def test_own_counts_own_threads_and_nothing_else():
    with helper("own") as (client, _), sleeper(*as_user()) as (own, _, _), sleeper(*as_user(OTHER_USER)) as (other, _, _):
        assert client.ask(OPEN_COUNTER, tid=own, cpu=-1, spec=FAULTS) == 0
        assert client.file is None
        for tid, cpu in [(other, -1), (other, 0), (-1, 0), (os.getpid(), -1)]:
            assert client.ask(OPEN_COUNTER, tid=tid, cpu=cpu, spec=FAULTS) == errno.EACCES
        if platform.machine() == "x86_64":
            sibling_too = event_spec(RAW, 0x3C | 1 << 21)
            assert client.ask(OPEN_COUNTER, tid=own, cpu=-1, spec=sibling_too) == errno.EACCES


def test_own_may_read_files_only_for_a_tracepoints_id():
    with helper("own") as (client, process), sleeper(*as_user()) as (pid, _, _):
        assert client.ask(OPEN_COUNTER, tid=pid, cpu=-1, spec=event_spec(TRACEPOINT, tracepoint=b"sched:sched_switch")) == 0
        status = dict(line.split(":\t", 1) for line in Path(f"/proc/{process.pid}/status").read_text().splitlines())
        dac_override, dac_read_search = 1 << 1, 1 << 2
        assert int(status["CapEff"], 16) & (dac_override | dac_read_search) == 0


def test_malformed_counters_are_refused():
    with helper("system") as (client, _):

        def ask(spec=FAULTS, **fields):
            return client.ask(OPEN_COUNTER, spec=spec, **{"tid": -1, "cpu": 0, **fields})

        for name in [b"", b"sched", b"sched/sched_switch", b"..:events", b"sched:sched_switch/..", b"a:" + b"b" * 94]:
            assert ask(event_spec(TRACEPOINT, tracepoint=name)) == errno.EINVAL
        for spec in [event_spec(SOFTWARE, 99), event_spec(SOFTWARE, flags=32), event_spec(SOFTWARE, precise=4)]:
            assert ask(spec) == errno.EINVAL
        probes = [int(path.read_text()) for path in Path("/sys/bus/event_source/devices").glob("[ku]probe/type")]
        for spec in [event_spec(SOFTWARE, 10), *map(event_spec, [BREAKPOINT, *probes])]:
            assert ask(spec) == errno.EOPNOTSUPP
        for fields in [{"tid": 0}, {"cpu": -1}, {"cpu": -2}, {"flags": 32}, {"ring": 1}, {"address": 1}]:
            assert ask(**fields) == errno.EINVAL

        # A handle names a counter that is open, and no other descriptor.
        assert ask() == 0
        (handle,) = struct.unpack_from("Q", client.reply, len(client.reply) - 32)
        for other in {*range(8), 2**32 + handle} - {handle}:
            assert client.ask(READ, address=other) == client.ask(CLOSE, address=other) == errno.EINVAL
        assert [client.ask(op, address=handle) for op in [READ, CLOSE, READ]] == [0, 0, errno.EINVAL]
