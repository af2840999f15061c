"""The work behind each view, on a busy machine's 10 million samples and on its 1 million.

The large capture has 1 million stack nodes, 64 CPUs and 2,000 threads; the small one a tenth of the
nodes, functions, waits and slices. time-views.c gives the least time of a few runs of each piece of
work. A new range is all that the window does until the flame graph is laid out, for 99.9% of the
capture. It is held against one pass that adds each sample's weight to its stack's total, in a table
that is there already. Commands are timed from start to finish, opening included.
"""

import subprocess
from collections.abc import Iterator
from pathlib import Path

from bench.busy import PROGRAMS, write_capture
from bench.harness import Command, Figure, in_turn, seconds
from support.emberline import EMBERLINE

SMALL, LARGE = 1_000_000, 10_000_000
REPORTS = ["functions", "tree", "modules", "threads", "wakers", "spans"]
REPORTS_OF_A_FUNCTION = ["callers", "lines"]


def time_views(capture: Path) -> dict[str, float]:
    lines = subprocess.check_output([PROGRAMS / "time-views", capture], text=True).splitlines()
    return {name: float(time_s) for time_s, name in (line.split(" ", 1) for line in lines)}


def list_commands(capture: Path, other: Path) -> dict[str, Command]:
    commands: dict[str, Command] = {}
    for view in REPORTS + REPORTS_OF_A_FUNCTION:
        function = ["--function", "run"] if view in REPORTS_OF_A_FUNCTION else []
        commands[f"`report --view {view}`"] = [EMBERLINE, "report", capture, "--view", view, *function]
    return {**commands, "`diff`": [EMBERLINE, "diff", capture, other]}


def growth(name: str, small_s: float, large_s: float, bound: float | None = 12) -> Figure:
    return Figure(f"Ten times the samples: {name}", large_s / small_s, "× the time",
                  f"{seconds(large_s)} against {seconds(small_s)}", at_most=bound)


def figures(folder: Path) -> Iterator[Figure]:
    captures = {n: (write_capture(folder, n), write_capture(folder, n, seed=2)) for n in (SMALL, LARGE)}
    small, large = (time_views(captures[n][0]) for n in (SMALL, LARGE))

    for of in ["", " of wall time"]:
        range_s, plain_s = large[f"new range{of}"], large[f"plain sum{of}"]
        yield Figure(f"A new range{of} → flame graph", range_s / plain_s, "× a plain sum",
                     f"{seconds(range_s)} against {seconds(plain_s)}", at_most=5)
    for name in large:
        yield growth(name, small[name], large[name], None if name.startswith("plain") else 12)

    commands = {n: list_commands(*captures[n]) for n in captures}
    for name in commands[SMALL]:
        runs = in_turn({str(n): commands[n][name] for n in commands}, rounds=1)
        yield growth(name, runs[str(SMALL)].wall_s, runs[str(LARGE)].wall_s)
