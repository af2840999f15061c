"""`emberline stat` on real events, with whatever rights the test has."""

import json
import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from pytest import approx
from support.counting import counter, needs_exact_threads, stat, value
from support.emberline import EMBERLINE, build, run
from support.processes import go_on, is_running, started, wait_until

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="needs root; test_stat_privilege has the rest")
CPUS = sorted(os.sched_getaffinity(0))


@pytest.fixture(scope="module")
def crowd(public):
    return build(public / "crowd", "crowd.c")


def counting(*args):
    return started(EMBERLINE, "stat", "--json", *args)


def has_begun(process):
    return "Counting" in process.stderr.readline()


def result_of(process):
    output, errors = process.communicate(timeout=120)
    assert process.returncode == 0, errors
    return json.loads(output)


@needs_exact_threads
def test_a_threads_faults_are_its_own(pages):
    result = stat("--per-thread", "-e", "page-faults,task-clock", "--", pages)
    assert 20000 <= value(result, "page-faults", thread="toucher") < 20050
    assert value(result, "page-faults", thread="pages") < 500
    assert value(result, "task-clock", thread="toucher") > 190e6 > value(result, "task-clock", thread="pages")
    assert sum(c["value"] for c in result["counters"] if c["name"] == "page-faults") == result["totals"][0]["value"]
    assert result["warnings"] == []


@needs_exact_threads
def test_relatives_that_share_a_cpu_keep_their_counts_apart(pages):
    """The kernel trades counters between them, here of three PMUs."""
    script = f"{pages} 1000 & {pages} 2000 & {pages} 3000; wait"
    events = "task-clock,faults,syscalls:sys_enter_madvise"
    result = stat("--per-thread", "-e", events, "sh", "-c", script, preexec_fn=lambda: os.sched_setaffinity(0, CPUS[:1]))
    touchers = [c for c in result["counters"] if c["thread"] == "toucher"]
    assert sorted(c["value"] // 100 for c in touchers if c["name"] == "page-faults") == [10, 20, 30]
    assert all(c["value"] < 500 for c in result["counters"] if c["thread"] != "toucher" and c["name"] != "task-clock")


@needs_exact_threads
def test_a_thread_that_runs_a_program_keeps_its_count(pages):
    """It goes on under the main thread's tid."""
    result = stat("--per-thread", "-e", "page-faults", "--", pages, 2000, "true")
    assert 2000 <= value(result, "page-faults", thread="true") < 2500
    assert value(result, "page-faults", thread="pages") < 500


@needs_exact_threads
def test_no_brief_process_escapes():
    script = "for i in $(seq 200); do /bin/true; done"
    result = stat("--per-thread", "-e", "syscalls:sys_enter_exit_group", "sh", "-c", script)
    assert [c["value"] for c in result["counters"] if c["thread"] == "true"] == [1] * 200


@pytest.mark.skipif(shutil.which("perf") is None, reason="needs perf")
def test_wakings_that_may_count_twice_are_warned_of():
    assert not stat("-e", "sched:sched_waking", "--", "true")["warnings"]
    assert "thread that is woken" in " ".join(stat("--per-cpu", "-e", "sched:sched_waking", "--", "true")["warnings"])


def test_counts_agree_with_perf(pages):
    events = "page-faults,page-faults:u,page-faults:k,minor-faults"
    said = subprocess.run(["perf", "stat", "-x;", "-e", events, pages], capture_output=True, text=True, check=True)
    theirs = {line.split(";")[2]: int(line.split(";")[0]) for line in said.stderr.splitlines()}
    assert {c["name"]: c["value"] for c in stat("-e", events, pages)["counters"]} == approx(theirs, abs=20)


def test_tracepoints_count_exactly_and_mount_nothing():
    before = Path("/proc/self/mounts").read_text().count("tracefs")
    result = stat("-e", "syscalls:sys_e*_write", *"dd if=/dev/zero of=/dev/null count=1234 status=none".split())
    assert value(result, "syscalls:sys_enter_write") == value(result, "syscalls:sys_exit_write") == 1234
    assert Path("/proc/self/mounts").read_text().count("tracefs") == before


def test_by_cpu_a_task_is_not_taken_for_multiplexed(pages):
    result = stat("--per-cpu", "-e", "faults", pages, preexec_fn=lambda: os.sched_setaffinity(0, CPUS[-1:]))
    there = counter(result, "page-faults", cpu=CPUS[-1])
    assert there["value"] == there["raw"] == approx(20100, abs=100)
    assert all(c["value"] is None and c["cause"] for c in result["counters"] if c is not there)


def test_intervals_add_up(pages):
    result = stat("--interval", 50, "-e", "faults", pages)
    intervals = result["intervals"]
    assert len(intervals) > 2 and intervals[-1]["end_ns"] == result["duration_ns"]
    assert [i["start_ns"] for i in intervals] == [0] + [i["end_ns"] for i in intervals[:-1]]
    assert sum(value(i, "page-faults") or 0 for i in intervals) == value(result, "page-faults") > 20000


def test_by_interval_a_new_thread_is_counted_and_said_to_be_late(pages):
    result = stat("--interval", 50, "--per-thread", "-e", "task-clock", pages)
    parts = [c["value"] for i in result["intervals"] for c in i["counters"] if c["thread"] == "toucher"]
    assert sum(parts) == value(result, "task-clock", thread="toucher") > 0
    assert "1 thread began meanwhile" in result["warnings"][0]


def test_a_running_process_by_thread_and_one_thread_alone(crowd):
    with started(crowd, 3, 40) as target:
        target.stdout.readline()
        tasks = Path(f"/proc/{target.pid}/task")
        tid = wait_until(lambda: [t.name for t in tasks.iterdir() if (t / "comm").read_text() == "crowd-1\n"])[0]
        assert f"-p {target.pid}" in run("stat", "-p", tid, status=1).stderr
        with (
            counting("-e", "task-clock", "-p", target.pid) as whole,
            counting("-e", "task-clock", "-p", target.pid, "--per-thread") as each,
            counting("-e", "task-clock", "-t", tid) as one,
        ):
            assert all(map(has_begun, [whole, each, one]))
            go_on(target)
            whole, each, one = map(result_of, [whole, each, one])
    assert all(value(each, "task-clock", thread=f"crowd-{i}") > 39e6 for i in range(3))
    assert value(one, "task-clock") == approx(value(each, "task-clock", tid=int(tid)), rel=0.1)
    assert value(whole, "task-clock") == approx(each["totals"][0]["value"], rel=0.1)


def test_a_running_process_with_what_it_starts(pages):
    with started("sh", "-c", f"read go; {pages} 5000; true") as target, counting("-e", "faults", "-p", target.pid) as process:
        assert has_begun(process)
        go_on(target)
        assert value(result_of(process), "page-faults") == approx(5200, abs=200)


def test_whole_cpus(pages):
    result = stat("-a", "--per-cpu", "-e", "cpu-clock,faults", pages)
    assert result["totals"][1]["value"] > 20000
    assert all(value(result, "cpu-clock", cpu=cpu) > 5e8 for cpu in CPUS)
    chosen = stat("-C", f"{CPUS[-1]},{CPUS[-1]}", "--per-cpu", "-e", "cpu-clock", "--duration", 0.05)
    assert [c["cpu"] for c in chosen["counters"]] == CPUS[-1:]


def test_totals_outgrow_32_bits():
    result = stat("-a", "-e", "cpu-clock", "--duration", 4.4 / os.cpu_count())
    assert value(result, "cpu-clock") > 2**32


def test_what_cannot_be_counted_is_null_with_its_cause_and_never_zero(tmp_path):
    result = run("stat", "--json", "-e", "faults,cs:u,ftrace:function", "true")
    for name in ["cs:u", "ftrace:function"]:
        absent = counter(json.loads(result.stdout), name)
        assert absent["value"] is None and "not supported" in absent["cause"] and name in result.stderr
    assert "not supported" in run("stat", "-e", "faults,cs:u", "true").stdout.splitlines()[-1]
    assert "Nothing can be counted" in run("stat", "-e", "cs:u", "touch", tmp_path / "ran", status=1).stderr
    assert not (tmp_path / "ran").exists()


def test_the_commands_status_and_output_are_its_own(tmp_path):
    out = tmp_path / "counts"
    assert run("stat", "-e", "faults", "-o", out, "sh", "-c", "echo hello; exit 7", status=7).stdout == "hello\n"
    assert "page-faults" in out.read_text()
    run("stat", "-e", "faults", "-o", out, "sh", "-c", "kill -SEGV $$", status=128 + signal.SIGSEGV)
    assert "No space" in run("stat", "-o", "/dev/full", "true", status=1).stderr

    out.write_bytes(b"SQLite format 3\0")
    assert "--force" in run("stat", "-o", out, "true", status=1).stderr
    assert out.read_bytes() == b"SQLite format 3\0"


@needs_exact_threads
def test_ctrl_c_gives_the_counts_and_ends_a_command_but_not_a_process():
    with counting("--per-thread", "-e", "faults", "sh", "-c", "sleep 600 & echo $! >&2; wait") as process:
        sleeper = int(process.stderr.readline())
        wait_until(lambda: Path(f"/proc/{sleeper}/comm").read_text() == "sleep\n")
        process.send_signal(signal.SIGINT)
        assert value(result_of(process), "page-faults", thread="sleep") > 0
        assert not is_running(sleeper)

    with started("sleep", 600) as target, counting("-e", "faults", "-p", target.pid) as process:
        assert has_begun(process)
        process.send_signal(signal.SIGINT)
        assert len(result_of(process)["counters"]) == 1
        assert target.poll() is None


def test_a_threads_name_cannot_steer_the_terminal():
    script = r"printf '\033[2J\377' > /proc/$$/comm"
    assert "\033" not in run("stat", "--per-thread", "-e", "faults", "sh", "-c", script).stdout
    assert stat("--per-thread", "-e", "faults", "sh", "-c", script)["counters"][0]["thread"].startswith("\033[2J")


@pytest.mark.parametrize(
    "args, status, words",
    [
        ("", 2, "Say what to count"),
        ("-e page-fualts true", 2, "Did you mean “page-faults”?"),
        ("-e sched:sched_swich true", 2, "Did you mean “sched:sched_switch”?"),
        ("-a -p 1", 2, "not several"),
        ("-C 3-1", 2, "-C takes"),
        ("-t x", 2, "thread ids"),
        ("--interval 0 true", 2, "--interval takes"),
        ("-C 60000", 1, "CPU 60000 is not online"),
        ("-p 2147483647", 1, "no process 2147483647"),
        ("-t 2147483647", 1, "no thread 2147483647"),
        ("no-such-command", 1, "no such command"),
    ],
)
def test_mistakes_are_named(args, status, words):
    assert words in run("stat", *args.split(), status=status).stderr
