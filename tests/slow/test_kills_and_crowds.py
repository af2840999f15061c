"""Many kills of the recorder, and more threads and processes than it has descriptors for."""

import os
import resource
import subprocess

import pytest
from support import kills
from support.emberline import EMBERLINE, build, folded, info, query, record, rows, share
from support.processes import finish, go_on, recording, started

N_THREADS = 2000
N_PROCESSES = 10000
# Thousands of runnable threads would starve the tests beside this one.
MODESTLY = ["nice", "-n", 19, "taskset", "-c", max(os.sched_getaffinity(0))]


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("programs")
    return {name: build(folder / name, f"{name}.c") for name in ["split", "crowd", "brood"]}


def limit_files(n):
    return lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (min(n, 1024), n))


def test_kills_at_random_moments(tmp_path, programs):
    choices = kills.seeded_random()
    for turn, most_s in enumerate([0.03, 0.1, 0.3] * 4 + [2.5] * 6):
        kills.kill_recorder_after(choices.uniform(0, most_s), tmp_path / str(turn), programs["split"])


def test_kills_at_random_writes(tmp_path, programs):
    writes = kills.list_writes(tmp_path / "whole", programs["split"], 120)
    chosen = [write for write in writes if write[0] != "pwrite64"] + kills.seeded_random().sample(writes, 8)
    killed = [kills.kill_recorder_at(write, tmp_path / str(turn), programs["split"], 120)
              for turn, write in enumerate(chosen)]
    assert sum(killed) > len(chosen) / 2


def check_crowd(capture):
    facts = info(capture)
    assert facts["complete"]
    assert facts["lost_samples"] > 0 or query(capture, "SELECT count(*) FROM threads WHERE name LIKE 'crowd-%'") == [[str(N_THREADS)]]
    assert share(folded(capture), lambda frames: frames[1:4] == ["start_thread", "member", "toil"]) > 0.3


def test_a_command_with_thousands_of_threads(tmp_path, programs):
    check_crowd(record(tmp_path / "capture", "--", *MODESTLY, programs["crowd"], N_THREADS, 1.5, preexec_fn=limit_files(1024)))


def test_attaching_to_thousands_of_threads(tmp_path, programs):
    capture = tmp_path / "capture"
    if resource.getrlimit(resource.RLIMIT_NOFILE)[1] < 3 * N_THREADS * os.cpu_count():
        pytest.skip("needs more descriptors")
    with started(*MODESTLY, programs["crowd"], N_THREADS, 1.5) as target:
        target.stdout.readline()
        with started(EMBERLINE, "record", "-o", capture, "-p", target.pid, preexec_fn=limit_files(1024)) as recorder:
            assert "ulimit -Hn" in finish(recorder, 1) and not capture.exists()
        with recording(capture, "-p", target.pid) as recorder:
            go_on(target)
            finish(recorder)
    check_crowd(capture)


def test_thousands_of_short_processes(tmp_path, programs):
    script = f"{programs['brood']} {N_PROCESSES // 4} /bin/true & " * 4
    capture = record(tmp_path / "capture", "--", "sh", "-c", script, preexec_fn=limit_files(256), timeout=600)
    facts = info(capture)
    ((n_ended,),) = query(capture, "SELECT count(*) FROM processes WHERE name = 'true' AND end_ns IS NOT NULL")
    assert facts["complete"] and (int(n_ended) == N_PROCESSES or facts["lost_samples"] > 0)
    assert not any("too many files" in warning for warning in facts["warnings"])
    # They are too short to be sampled fairly, and that must not pass in silence.
    assert any("the samples show" in warning or "lost" in warning for warning in facts["warnings"])


def test_every_limit_on_descriptors_gives_a_recording_or_the_remedy(tmp_path, programs):
    outcomes = set()
    for limit in [8, 24, *range(36, 64 + 16 * os.cpu_count(), os.cpu_count() + 1)]:
        capture = tmp_path / str(limit)
        result = subprocess.run([EMBERLINE, "record", "-o", capture, "--", programs["split"], "30"], text=True,
                                capture_output=True, preexec_fn=limit_files(limit), timeout=120)
        outcomes.add(result.returncode)
        if result.returncode == 0 and "half" in rows(capture):
            continue
        assert result.returncode in (0, 1) and "ulimit -Hn" in result.stderr, (limit, result.stderr)
    assert outcomes == {0, 1}
