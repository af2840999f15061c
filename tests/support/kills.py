"""kill -9 at random moments, and what must be true afterwards."""

import os
import random
import shutil
import signal
import subprocess
import time
from pathlib import Path

from support.emberline import EMBERLINE, SANITIZED, folded, info, share
from support.processes import children, is_running, started, wait_until

# Commits are 0.75 s apart, and a little behind.
MOST_LOST_NS = 1.25e9

# Every system call by which a capture changes.
WRITES = ["pwrite64", "ftruncate", "fallocate", "fsync", "linkat", "rename"]


def seeded_random():
    """EMBERLINE_SEED repeats a run's choices. pytest shows the seed of a test that fails."""
    seed = int(os.environ.get("EMBERLINE_SEED", random.randrange(1 << 32)))
    print(f"EMBERLINE_SEED={seed}")
    return random.Random(seed)


def starved_ns(pid):
    """How long the threads of the process have waited for a CPU, which no recorder can make up for."""
    waits = [0]
    for path in Path(f"/proc/{pid}/task").glob("*/schedstat"):
        try:
            waits.append(int(path.read_text().split()[1]))
        except OSError:
            pass
    return max(waits)


def descendants(pid):
    try:
        return [found for child in children(pid) for found in (child, *descendants(child))]
    except OSError:
        return []


def kill(process):
    """Returns the time up to which its capture must reach, once all that it started has gone."""
    family = descendants(process.pid)
    due_ns = time.monotonic_ns() - MOST_LOST_NS * (2 if SANITIZED else 1) - starved_ns(process.pid)
    process.kill()
    process.wait()
    wait_until(lambda: not any(map(is_running, family)))
    return due_ns


def check_remains(capture, due_ns=0):
    """Of a recording of split.c: a copy of the one file opens unchanged, with its names."""
    copy = Path(shutil.copy(capture, capture.parent.with_name("copy.ember")))
    before = copy.read_bytes()
    facts = info(copy)
    assert int(facts["properties"]["clock_start_ns"]) + facts["duration_ns"] >= due_ns
    if facts["metrics"][0]["samples"] > 100:
        assert share(folded(copy), lambda frames: frames[0] == "_start" and "outer" in frames) > 0.7
    assert copy.read_bytes() == before
    return facts


def kill_recorder_after(seconds, folder, split):
    folder.mkdir()
    capture = folder / "capture.ember"
    with started(EMBERLINE, "record", "-o", capture, "--", split, 1e6) as recorder:
        time.sleep(seconds)
        had_begun = capture.exists()
        due_ns = kill(recorder)
        # Its streams close only when the command has gone too.
        recorder.communicate(timeout=60)
    assert [path.name for path in folder.iterdir()] in ([capture.name], [capture.name] if had_begun else [])
    if capture.exists():
        assert not check_remains(capture, due_ns)["complete"]


def trace_recorder(capture, split, ms, *options):
    capture.parent.mkdir()
    command = ["strace", "-qq", *options, EMBERLINE, "record", "--no-waits", "-o", capture, "--", split, str(ms)]
    environment = {**os.environ, "ASAN_OPTIONS": "detect_leaks=0"}
    return subprocess.run(command, capture_output=True, text=True, timeout=120, env=environment)


def list_writes(folder, split, ms):
    """(name, its how-manieth call) for each write of an undisturbed recording."""
    log = folder.with_name("calls")
    assert trace_recorder(folder / "capture.ember", split, ms, "-o", log, "-e", ",".join(WRITES).replace("rename", "?rename")).returncode == 0
    names = [name for line in log.read_text().splitlines() if (name := line.split("(")[0]) in WRITES]
    return [(name, names[: at + 1].count(name)) for at, name in enumerate(names)]


def kill_recorder_at(write, folder, split, ms):
    """Returns whether the recording came to that write."""
    name, number = write
    print(f"killed at {name} {number}")
    capture = folder / "capture.ember"
    result = trace_recorder(capture, split, ms, "-o", os.devnull, "-e", name, "-e", f"inject={name}:signal=KILL:when={number}")
    was_killed = result.returncode == -signal.SIGKILL
    assert was_killed or result.returncode == 0, result.stderr

    # A file needs a name of its own for the instant before it replaces another.
    others = [path for path in folder.iterdir() if path != capture]
    assert len(others) == (name == "rename" and was_killed)
    if capture.exists():
        # Only the very last call, which gives back the room set aside, comes after the finished file.
        assert check_remains(capture)["complete"] == (not was_killed) or name == "ftruncate"
    else:
        assert write in [("pwrite64", 1), ("ftruncate", 1), ("linkat", 1)]
    return was_killed
