"""How much longer a program takes while it is recorded, beside perf at the same rate and with the same unwinding.

Only the program is timed, by a shell that is recorded with it. Each mode is held against perf recording the same:
`--no-waits` has the switch records of `--switch-events`, and the default also has stacks at switches and wakings.
The target allows 3% for noise. Plain `perf record` records less, and is there for comparison. The build keeps every
CPU busy, so the recorder's own time counts against it too.
"""

import os
from collections.abc import Iterator
from pathlib import Path

from bench.harness import Figure
from bench.recorders import slowdowns
from support import debian

ROUNDS = 5


def make_build(folder: Path) -> list[str]:
    """A shell, gcc, cc1 and as for each of many tiny files."""
    n_jobs = len(os.sched_getaffinity(0))
    (folder / "unit.c").write_text("int twice (int n) { return 2 * n; }\n")
    compile_each = f"xargs -P{n_jobs} -I@ sh -c 'gcc -O2 -pipe -c unit.c -o @.o && rm @.o'"
    return ["sh", "-c", f"seq {20 * n_jobs} | PATH=/usr/bin:/bin {compile_each}"]


def figures(folder: Path) -> Iterator[Figure]:
    yield from slowdowns("`python3`", debian.command("python3", folder), folder, ROUNDS)
    yield from slowdowns("A build of tiny files", make_build(folder), folder, ROUNDS)
