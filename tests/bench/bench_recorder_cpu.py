"""The recorder's own CPU time while it records, and whether it keeps up at 10 kHz.

The time is that of all its threads, its keeper and its helper, from just before the program starts until a moment
after it has ended. It includes reading each binary's unwind tables for the first time, and leaves out naming at the
end. All is as by default: stack copies, waits, tracks and marks. The helper serves an ordinary user, through a polkitd
of the benchmark's own. Recording `sleep` shows the part that does not depend on samples.

Linux 7.3 now and then counts a few samples as lost while the rings have room, under perf too. Those are given apart.
"""

import os
import shlex
import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from bench.harness import Command, Figure, seconds
from bench.recorders import need_root
from support import debian, emberline, polkit

PROGRAMS = ["g++", "python3", "sqlite3"]
SIZE = 8
IDLE_S = 3
# Until the last samples have been unwound.
SETTLE_S = 0.15
FULL = 0.9


@dataclass(frozen=True)
class Cost:
    cpu_s: float
    wall_s: float
    n_samples: int
    n_lost: int
    peak_fill: float  # of the fullest ring, from 0 to 1

    def per_thousand(self) -> float:
        """In percent of a core, at 1,000 samples a second."""
        return 100 * 1000 * self.cpu_s / self.n_samples

    def __str__(self) -> str:
        return f"{seconds(self.cpu_s)} for {self.n_samples:,} samples in {seconds(self.wall_s)}"


def family_cpu_s(pid: int) -> float:
    """Of a process and its children, which for a recorder are the keeper and the helper."""
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    children = [int(child) for file in lists for child in file.read_text().split()]
    # As clock_getcpuclockid(3) makes them.
    return sum(time.clock_gettime(~member << 3 | 2) for member in [pid, *children])


def cost(program: Command, script: str, folder: Path, *options: str) -> Cost:
    capture = folder / "capture.ember"
    capture.unlink(missing_ok=True)
    work = f"cd {shlex.quote(str(folder))} && {{ {script}; }} >/dev/null"
    gated = f"echo; read go; {work}; status=$?; echo; read go; exit $status"
    command = [*program, "record", "-o", capture, *options, "--", "sh", "-c", gated]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, text=True, **pipes) as recorder:
        recorder.stdout.readline()
        time.sleep(SETTLE_S)
        before_s, start_s = family_cpu_s(recorder.pid), time.monotonic()
        print(file=recorder.stdin, flush=True)
        recorder.stdout.readline()
        time.sleep(SETTLE_S)
        cpu_s, wall_s = family_cpu_s(recorder.pid) - before_s, time.monotonic() - start_s
        _, errors = recorder.communicate("\n")
    if recorder.returncode != 0:
        raise RuntimeError(errors)
    info = emberline.info(capture)
    health = info["diagnostics"]
    peak_fill = health["ring_peak_bytes"] / health["ring_bytes"]
    return Cost(cpu_s, wall_s, info["metrics"][0]["samples"], health["lost_samples"], peak_fill)


def own_cpu(how: str, program: Command, folder: Path, works: list[tuple[str, int]]) -> Iterator[Figure]:
    for name, times in works:
        found = cost(program, " && ".join([shlex.join(debian.command(name, folder, SIZE))] * times), folder)
        work = f"Recording `{name}`{f' {times} times over' if times > 1 else ''} {how}"
        yield Figure(work, found.per_thousand(), "% of a core per 1,000 samples a second", str(found), at_most=2)
    idle = cost(program, f"sleep {IDLE_S}", folder)
    yield Figure(f"Recording `sleep` {how}", 100 * idle.cpu_s / idle.wall_s, "% of a core", str(idle))


def losses(folder: Path) -> Iterator[Figure]:
    n_cpus = len(os.sched_getaffinity(0))
    for name in PROGRAMS:
        work = shlex.join(debian.command(name, folder, 2))
        for where, n_copies in [("one CPU", 1), (f"all {n_cpus} CPUs", n_cpus)]:
            found = cost([emberline.EMBERLINE], f"{work} & " * n_copies + "wait", folder, "-F", "10000")
            n_overflowed = found.n_lost if found.peak_fill > FULL else 0
            detail = f"{found}; rings {found.peak_fill:.0%} full at most; the kernel counts {found.n_lost} as lost"
            yield Figure(f"`{name}` at 10 kHz on {where}", n_overflowed, " lost to a full ring", detail, at_most=0)


def figures(folder: Path) -> Iterator[Figure]:
    need_root()
    yield from own_cpu("as root", [emberline.EMBERLINE], folder, [("g++", 4)] + [(name, 1) for name in PROGRAMS])
    if polkit.POLKITD is not None:
        with polkit.public_folder() as public, polkit.polkit({"own": "YES"}) as enter:
            as_user = [*enter, *polkit.as_user(), public / "emberline"]
            yield from own_cpu("through the helper", as_user, public, [("python3", 1)])
    yield from losses(folder)
