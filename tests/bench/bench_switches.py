"""What recording costs a program that does nothing but switch, which is the worst case.

`perf bench sched pipe` runs on one CPU, where no time goes to waking another and so the recording shows most. The
method is that of `slowdown`.
"""

from collections.abc import Iterator
from pathlib import Path

from bench.harness import Figure, peer
from bench.recorders import slowdowns

ROUND_TRIPS = 40_000


def figures(folder: Path) -> Iterator[Figure]:
    command = ["taskset", "1", peer("perf"), "bench", "sched", "pipe", "-l", str(ROUND_TRIPS)]
    yield from slowdowns(f"{2 * ROUND_TRIPS:,} switches", command, folder, rounds=5)
