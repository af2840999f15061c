"""A recorder that is killed, stopped, hung up on or out of room loses as little as it can."""

import json
import os
import resource
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from support import kills
from support.emberline import EMBERLINE, folded, info, query, run, share
from support.processes import children, cpu_seconds, finish, go_on, is_running, recording, started, stop, wait_until

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs root")


def test_a_kill_at_a_random_moment(tmp_path, split):
    choices = kills.seeded_random()
    kills.kill_recorder_after(choices.uniform(0, 0.1), tmp_path / "starting", split)
    kills.kill_recorder_after(choices.uniform(0.8, 1.6), tmp_path / "recording", split)


@pytest.mark.parametrize("write", [("pwrite64", 4), ("fsync", 1)], ids=["within a commit", "within the rewrite"])
def test_a_kill_while_writing(tmp_path, split, write):
    assert kills.kill_recorder_at(write, tmp_path / "out", split, 150)


def test_a_killed_recorder_takes_all_that_the_command_started_with_it(capture):
    script = "trap 'echo tidied; exit' TERM; (setsid sleep 600 & echo $!); while :; do sleep 600 & wait; done"
    with recording(capture, "--", "sh", "-c", script) as recorder:
        daemon = int(recorder.stdout.readline())
        kills.kill(recorder)
        assert recorder.stdout.readline() == "tidied\n" and not is_running(daemon)


def test_a_killed_keeper_is_a_failure_and_ends_the_command(capture):
    with recording(capture, "--", "sleep", 600) as recorder:
        (keeper,) = children(recorder.pid)
        os.kill(keeper, signal.SIGKILL)
        assert "ember-keeper" in finish(recorder, 1)
    assert not info(capture)["complete"]


def test_a_recording_outlasts_whoever_reads_its_messages(capture):
    reader, writer = os.pipe()
    os.close(reader)
    with started("sleep", 600) as target, started(EMBERLINE, "record", "-o", capture, "-p", target.pid, "--duration",
                                                  0.5, stderr=writer) as recorder:
        os.close(writer)
        recorder.wait()
    assert info(capture)["complete"]


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_ends_stat_with_its_counts(number):
    command = ["env", "--default-signal", EMBERLINE, "stat", "--json", "-e", "faults", "--"]
    with started(*command, "sh", "-c", "echo $$ >&2; exec sleep 600") as process:
        pid = int(next(line for line in process.stderr if line.strip().isdigit()))
        process.send_signal(number)
        assert json.loads(process.stdout.read())["counters"][0]["value"] > 0
        assert process.wait() == 0 and not is_running(pid)


def test_forks_and_execs_among_the_losses_spoil_no_later_stack(capture, tmp_path, split):
    first, *others = os.sched_getaffinity(0)
    forked, executed = (shutil.copy(split, tmp_path / name) for name in ["forked", "executed"])
    # Samples fill the ring, and the records of short processes what little room they leave.
    script = f"""echo $$; read line; {split} 600; for i in $(seq 120); do /bin/true; done
                 {forked} 1e6 & echo $!; exec {executed} 1e6"""
    with recording(capture, "--", "taskset", "-c", first, "sh", "-c", script) as recorder:
        pids = [int(recorder.stdout.readline())]
        stop(recorder.pid)
        go_on(recorder)
        pids.append(int(recorder.stdout.readline()))
        for pid, program in zip(pids, [executed, forked]):
            wait_until(lambda: Path(f"/proc/{pid}/exe").samefile(program))
            run_on([pid], 0.02)
        # Then the full ring never gets the next record, with which it would report its loss.
        for pid in pids:
            os.sched_setaffinity(pid, others or [first])
        recorder.send_signal(signal.SIGCONT)
        wait_until(lambda: info(capture)["lost_samples"] > 0)
        resumed_ns = time.monotonic_ns()
        run_on(pids, 0.06)
        recorder.terminate()
        finish(recorder)

    facts = info(capture)
    resumed = (resumed_ns - int(facts["properties"]["clock_start_ns"])) / 1e9
    for name in ["forked", "executed"]:
        stacks = folded(capture, "--from", resumed, "--process", name)
        assert share(stacks, lambda frames: frames[0] == "_start" and "outer" in frames) > 0.9
    ((last_lost_ns,),) = query(capture, f"SELECT max(time_ns + duration_ns) FROM gaps WHERE cpu = {first}")
    assert int(last_lost_ns) < resumed * 1e9


def run_on(pids, seconds):
    goals = {pid: cpu_seconds(pid) + seconds for pid in pids}
    wait_until(lambda: all(cpu_seconds(pid) > goal for pid, goal in goals.items()))


@needs_root
def test_a_full_disk_stops_the_recording_and_loses_nothing(tmp_path, split):
    disk, copy = tmp_path / "disk", tmp_path / "copy.ember"
    disk.mkdir()
    script = f"""mount -t tmpfs -o size=512k tmpfs {disk}; cd {disk}
        {EMBERLINE} record -- sh -c 'until [ -e capture.ember ]; do sleep 0.02; done; {split} 100
                                     cat /dev/zero > filler; exec sleep 600' 2>&1
        echo "status $?"; ls -A; cp capture.ember {copy}; cat /dev/zero >> filler
        {EMBERLINE} export capture.ember --format ember -o filler --force 2>&1; ls -A; cmp -n 4096 filler /dev/zero"""
    result = subprocess.run(["unshare", "--mount", "sh", "-c", script], capture_output=True, text=True, timeout=120)
    summary, export = result.stdout.split("status 1\ncapture.ember\nfiller\n")
    assert "could not be written: No space left" in summary and "lacks" not in summary
    assert export.endswith("No space left on device.\ncapture.ember\nfiller\n") and result.returncode == 0

    facts = info(copy)
    assert not facts["complete"] and any("No space left" in warning for warning in facts["warnings"])
    assert ["cat"] in query(copy, "SELECT name FROM processes")
    assert share(folded(copy, "--process", "split"), lambda frames: "outer" in frames) > 0.9


def test_a_limit_on_file_size_stops_the_recording_with_its_cause(capture, split):
    with recording(capture, "--", split, 1e6) as recorder:
        resource.prlimit(recorder.pid, resource.RLIMIT_FSIZE, (4096, 4096))
        errors = finish(recorder, 1)
    assert "could not be written: File too large" in errors and "The file lacks the last" in errors
    assert not info(capture)["complete"]

    def allow_nothing():
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))

    before = capture.read_bytes()
    assert "ulimit -f" in run("record", "--force", "-o", capture, "true", status=1, preexec_fn=allow_nothing).stderr
    assert capture.read_bytes() == before
