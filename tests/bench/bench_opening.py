"""From a file to the function report, beside samply, and the size of the capture that holds the same.

Both inputs are real recordings by perf. One has a million frame-pointer samples of
tests/workloads/thicket.c; the other has g++ at 4 kHz with 32 KiB of stack to a sample. Times are
those of the whole process, with the files in the page cache.
"""

import subprocess
from collections.abc import Iterator
from pathlib import Path

from bench.harness import Command, Figure, Run, in_turn, kept, peer, seconds, size
from support import debian, emberline
from support.emberline import EMBERLINE

RATE_HZ = 20_000


def perf_record(output: Path, options: list[str], command: Command) -> None:
    common = ["-q", "-N", "-e", "cpu-clock", "-m", "64M", "-o", str(output)]
    subprocess.run([peer("perf"), "record", *common, *options, "--", *command], stdout=subprocess.DEVNULL, check=True)


def frame_pointer_data(n_samples: int) -> Path:
    def build(path: Path) -> None:
        emberline.build(path, "thicket.c", "-g", "-fno-omit-frame-pointer")

    command = [kept("thicket", build), str(n_samples // 40), str(n_samples // RATE_HZ)]
    return kept(f"thicket-{n_samples}.data", lambda path: perf_record(path, ["-g", f"-F{RATE_HZ}"], command))


def stack_copy_data(folder: Path) -> Path:
    options = ["--call-graph=dwarf,32768", "-F4000"]
    return kept("g++.data", lambda path: perf_record(path, options, debian.command("g++", folder, size=40)))


def samply_import(data: Path, folder: Path) -> Command:
    return [peer("samply"), "import", "-s", "--unstable-presymbolicate", "-o", folder / "profile.json", data]


def speed(work: str, ours: Run, theirs: Run, target: float) -> Figure:
    detail = f"{seconds(ours.wall_s)} against {seconds(theirs.wall_s)}"
    detail += f"; CPU time {seconds(ours.cpu_s)} against {seconds(theirs.cpu_s)}"
    return Figure(work, theirs.wall_s / ours.wall_s, "× as fast as samply", detail, at_least=target)


def count_samples(data: Path) -> int:
    return emberline.info(data)["metrics"][0]["samples"]


def frame_pointers(folder: Path) -> Iterator[Figure]:
    data, tenth, capture = frame_pointer_data(1_000_000), frame_pointer_data(100_000), folder / "million.ember"
    emberline.run("export", data, "-o", capture)
    runs = in_turn({
        "import": [EMBERLINE, "report", data],
        "tenth": [EMBERLINE, "report", tenth],
        "reopen": [EMBERLINE, "report", capture],
        "samply": samply_import(data, folder),
    })  # fmt: skip
    n_samples, n_nodes = count_samples(data), int(emberline.query(capture, "select count(*) from stacks")[0][0])
    ours, theirs = runs["import"], runs["samply"]

    yield speed(f"`perf.data`, {n_samples:,} frame-pointer samples, {n_nodes:,} stack nodes", ours, theirs, 5)
    detail = f"{size(ours.peak_bytes)} against {size(theirs.peak_bytes)}"
    yield Figure("The same, peak memory", ours.peak_bytes / theirs.peak_bytes, "× samply's", detail, at_most=1)
    detail = f"{seconds(runs['tenth'].wall_s)} for {count_samples(tenth):,} samples"
    yield Figure("The same, beside a tenth of it", ours.wall_s / runs["tenth"].wall_s, "× the time", detail, at_most=12)
    yield speed("The same, reopened as `.ember`", runs["reopen"], theirs, 25)
    small, large = capture.stat().st_size, data.stat().st_size
    detail = f"{size(small)} against {size(large)}; {small / n_samples:.1f} bytes a sample"
    yield Figure("The same, size of the `.ember`", large / small, "× smaller", detail, at_least=20)


def stack_copies(folder: Path) -> Iterator[Figure]:
    data = stack_copy_data(folder)
    runs = in_turn({"import": [EMBERLINE, "report", data], "samply": samply_import(data, folder)})
    work = f"`perf.data` of `g++`, {count_samples(data):,} samples with 32 KiB of stack, {size(data.stat().st_size)}"
    yield speed(work, runs["import"], runs["samply"], 2)


def recorded_size(folder: Path) -> Figure:
    """Ours is a default recording, with waits, tracks, names and the code of hot functions."""
    command, data = debian.command("g++", folder, size=10), folder / "packed.data"
    capture = emberline.record(folder / "g++.ember", "--", *command)
    perf_record(data, ["-z", "--call-graph=dwarf,32768", "-F997"], command)
    small, large = (path.stat().st_size / count_samples(path) for path in [capture, data])
    detail = f"{small:,.0f} bytes a sample against {large:,.0f}; {size(capture.stat().st_size)} in all"
    return Figure("A recording of `g++` at 997 Hz", large / small, "× smaller than `perf record -z`", detail, at_least=10)


def figures(folder: Path) -> Iterator[Figure]:
    yield recorded_size(folder)
    yield from frame_pointers(folder)
    yield from stack_copies(folder)
