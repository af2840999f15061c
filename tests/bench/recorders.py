"""What the benchmarks of recording share: Emberline and perf set up alike, and a program's slowdown under each."""

import os
import shlex
import statistics
import subprocess
from collections.abc import Iterator
from pathlib import Path

from bench.harness import Command, Figure, Unavailable, number, peer, seconds
from support.emberline import EMBERLINE

# What a ratio may exceed 1 by, and still count as no slower.
NOISE = 0.03


def need_root() -> None:
    if os.geteuid() != 0:
        raise Unavailable("it takes root to record the kernel and its tracepoints with both tools")


def ways(unwind: str, folder: Path) -> dict[str, Command]:
    """Prefixes for a command. All sample at 997 Hz on their default event, which is the same."""
    ours = [EMBERLINE, "record", "--force", "-o", folder / "capture.ember", "--unwind", unwind]
    # perf mounts tracefs, and leaves it. Its rings are as large as ours, so that it loses as little.
    perf = ["unshare", "--mount", peer("perf"), "record", "-q", "-B", "-N", "--no-bpf-event", "-m16M"]
    perf += ["-o", folder / "perf.data", "--call-graph", "dwarf,65528" if unwind == "dwarf" else "fp"]
    has_pmu = any(Path("/sys/bus/event_source/devices").glob("*/events/cpu?cycles"))
    timer = f"{'cycles' if has_pmu else 'cpu-clock'}/freq=997/"
    return {
        "perf": [*perf, "-e", timer, "--"],
        "no waits": [*ours, "--no-waits", "--"],
        "perf with switches": [*perf, "-e", timer, "--switch-events", "--"],
        "waits": [*ours, "--"],
        "perf with waits": [*perf, "-e", f"{timer},cs,sched:sched_waking", "-c1", "--switch-events", "--"],
    }


def own_time_s(prefix: Command, command: Command, folder: Path) -> float:
    """From the command's start to its end, which leaves out the profiler's own."""
    script = f"TIMEFORMAT=%R; {{ time {shlex.join(map(str, command))} >/dev/null 2>&1; }} 2>took"
    environment = {**os.environ, "LC_ALL": "C"}
    subprocess.run([*prefix, "bash", "-c", script], cwd=folder, env=environment, capture_output=True, check=True)
    (folder / "perf.data").unlink(missing_ok=True)
    return float((folder / "took").read_text())


def slowdowns(name: str, command: Command, folder: Path, rounds: int) -> Iterator[Figure]:
    """Each figure is the median, over the rounds, of a ratio between two runs that were next to each other."""
    need_root()
    for unwind in ["dwarf", "fp"]:
        prefixes = {"alone": [], **ways(unwind, folder)}
        turns = [{way: own_time_s(prefix, command, folder) for way, prefix in prefixes.items()} for _ in range(rounds)]
        alone_s = statistics.median(turn["alone"] for turn in turns)
        slowed = {way: number(statistics.median(turn[way] for turn in turns) / alone_s) for way in prefixes}

        for mode, way, rival, title in [
            ("", "waits", "perf with waits", "perf with a stack at each switch and waking"),
            (" --no-waits", "no waits", "perf with switches", "`perf record --switch-events`"),
            (" --no-waits", "no waits", "perf", "plain `perf record`, which records no switches"),
        ]:
            ratio = statistics.median(turn[way] / turn[rival] for turn in turns)
            yield Figure(
                f"{name} under `--unwind {unwind}{mode}`, against {title}",
                ratio,
                "× as long",
                f"{seconds(alone_s)} alone; {slowed[way]}× that under Emberline, {slowed[rival]}× under perf",
                at_most=None if rival == "perf" else 1 + NOISE,
            )
