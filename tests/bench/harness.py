"""What every benchmark uses: timing commands in turn, finding peers, keeping inputs, and stating a figure."""

import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from support.emberline import BUILD

Command = Sequence[str | Path]

INPUTS = BUILD / "bench-inputs"
PEERS = BUILD / "bench-peers"


class Unavailable(Exception):
    """The benchmark cannot run here. The message says what it lacks."""


@dataclass(frozen=True)
class Run:
    """What a command cost, with the children that it waited for."""

    wall_s: float
    cpu_s: float
    peak_bytes: int


@dataclass(frozen=True)
class Figure:
    """One row of results. `value` is held against the bounds; with neither, it only informs."""

    work: str
    value: float
    unit: str  # follows the value: "× as fast", " bytes a sample"
    detail: str = ""  # the measurements that the value came from
    at_least: float | None = None
    at_most: float | None = None

    @property
    def is_met(self) -> bool:
        return (self.at_least is None or self.value >= self.at_least) and (
            self.at_most is None or self.value <= self.at_most
        )


def measure(command: Command, cwd: Path | None = None) -> Run:
    """Runs `command` with its output discarded. Its failure is an error that shows what it said."""
    with tempfile.NamedTemporaryFile("r") as peak, tempfile.TemporaryFile("w+", errors="replace") as errors:
        # Through time(1), because a child's peak starts from its parent's, and Python is large.
        timed = ["/usr/bin/time", "-f%M", "-o", peak.name, *map(str, command)]
        start = time.perf_counter()
        child = subprocess.Popen(timed, cwd=cwd, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=errors)
        _, child.returncode, usage = os.wait4(child.pid, 0)
        wall_s = time.perf_counter() - start
        if child.returncode != 0:
            errors.seek(0)
            raise RuntimeError(f"{' '.join(map(str, command))} failed:\n{errors.read()}")
        return Run(wall_s, usage.ru_utime + usage.ru_stime, 1024 * int(peak.read()))


def in_turn(commands: Mapping[str, Command], rounds: int = 5) -> dict[str, Run]:
    """The median of each measure. The commands take turns, so that noise falls on all alike."""
    turns = [{name: measure(command) for name, command in commands.items()} for _ in range(rounds)]
    return {
        name: Run(
            statistics.median(turn[name].wall_s for turn in turns),
            statistics.median(turn[name].cpu_s for turn in turns),
            statistics.median_low(turn[name].peak_bytes for turn in turns),
        )
        for name in commands
    }


def peer(name: str) -> str:
    """The path of another profiler."""
    found = shutil.which(name) or shutil.which(name, path=PEERS / "bin")
    if found is None:
        raise Unavailable(f"{name} is not installed")
    return found


def kept(name: str, make: Callable[[Path], object]) -> Path:
    """An input that is slow to make, and so stays in the build folder. `make` writes the path it is given.

    Never for a capture, which must come from today's build.
    """
    path = INPUTS / name
    if not path.exists():
        INPUTS.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f"{name}.part")
        shutil.rmtree(draft) if draft.is_dir() else draft.unlink(missing_ok=True)
        make(draft)
        draft.rename(path)
    return path


def number(value: float) -> str:
    """Three digits, or all before the point."""
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def seconds(value_s: float) -> str:
    return f"{number(value_s)} s" if value_s >= 1 else f"{number(1000 * value_s)} ms"


def size(n_bytes: float) -> str:
    scale, unit = next((pair for pair in [(1e9, "GB"), (1e6, "MB")] if n_bytes >= pair[0]), (1e3, "kB"))
    return f"{number(n_bytes / scale)} {unit}"
