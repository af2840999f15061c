"""The share of CPU time whose stack reaches its root, beside perf's, for the table in docs/stacks.md."""

import functools
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

from bench.harness import Figure
from support import debian, emberline

ONLY_BY_NAME = True

ROOTS = re.compile(r"_start|_dl_start_user|(__GI_)?_*clone3?")
ENTRY_SIZE = 64
FRAME = re.compile(r"\s+([0-9a-f]+) (.*) \((.*)\)")


@functools.cache
def entry_offset(path: str) -> int | None:
    """Where the entry point lies in the file, which is how perf prints addresses."""
    headers = subprocess.run(["readelf", "-lW", path], capture_output=True, text=True, check=False).stdout
    entry = re.search(r"Entry point (\w+)", headers)
    for load in re.findall(r"LOAD +(\w+) (\w+) \w+ (\w+)", headers):
        offset, address, size = (int(number, 16) for number in load)
        if entry and address <= int(entry[1], 16) < address + size:
            return int(entry[1], 16) - address + offset
    return None


def is_root(line: str) -> bool:
    frame = FRAME.fullmatch(line)
    if frame is None:
        return False
    address, name, path = frame.groups()
    # A process that has no user stack, as while it exits, counts as whole for both tools.
    if ROOTS.fullmatch(name) or path == "[kernel.kallsyms]":
        return True
    entry = entry_offset(path)
    return entry is not None and 0 <= int(address, 16) - entry < ENTRY_SIZE


def measure_perf(command: list[str], folder: Path, call_graph: str) -> float:
    data = str(folder / "perf.data")
    options = ["-q", "-N", "-e", "cpu-clock", "-F", "997", "-m", "16M", "--call-graph", call_graph]
    subprocess.run(["perf", "record", *options, "-o", data, "--", *command], stdout=subprocess.DEVNULL, check=True)
    fields = ["--no-inline", "--max-stack", "4096", "-F", "comm,ip,sym,dso"]
    script = subprocess.check_output(["perf", "script", "-i", data, *fields], text=True, errors="replace")
    samples = script.strip().split("\n\n")
    return sum(is_root(sample.splitlines()[-1]) for sample in samples) / len(samples)


def measure_emberline(command: list[str], folder: Path) -> tuple[float, int]:
    capture = emberline.record(folder / "capture.ember", "--force", "--", *command)
    stacks = emberline.folded(capture, "--metric", "cpu")
    samples = emberline.info(capture)["metrics"][0]["samples"]
    return emberline.share(stacks, lambda frames: frames[0] != "[truncated]"), samples


def figures(folder: Path) -> Iterator[Figure]:
    for program in debian.PROGRAMS:
        command = debian.command(program, folder, size=6)
        ours, samples = measure_emberline(command, folder)
        small, large = (measure_perf(command, folder, graph) for graph in ["dwarf", "dwarf,65528"])
        detail = f"{samples:,} samples; perf: {small:.2%} with `dwarf` (8 KiB), {large:.2%} with `dwarf,65528`"
        yield Figure(f"Cut stacks of `{program}`", 100 * (1 - ours), "% of CPU time", detail + " are whole", at_most=0.5)
