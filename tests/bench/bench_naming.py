"""Naming a large C++ program: OpenJDK's virtual machine, whose compressed debug file is `openjdk-17-dbg`'s.

`perf record` samples `javac` at work, and the whole of `emberline report` is timed on that, with inlined functions and
lines. Then 20,000 addresses taken at random hit nearly every unit of `libjvm.so`.
"""

import random
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

from bench.harness import Figure, Unavailable, in_turn, kept, peer, seconds, size
from support.emberline import BUILD
from support.perf_data import Event, Recording

EMBERLINE = BUILD / "src/cli/emberline"
N_RANDOM_ADDRESSES = 20_000
METHOD = "  int m{n} (java.util.List<String> l) {{ return l.stream ().mapToInt (s -> s.length () * {n}).sum (); }}\n"


def read_elf(*arguments: str | Path) -> str:
    return subprocess.run(["readelf", "-W", *arguments], capture_output=True, text=True, check=True).stdout


def find_jvm() -> tuple[Path, str, Path]:
    """The library, its build-id and its debug file."""
    for library in Path("/usr/lib/jvm").glob("java-17-openjdk-*/lib/server/libjvm.so"):
        build_id = re.search(r"Build ID: (\w+)", read_elf("-n", library))[1]
        debug_file = Path(f"/usr/lib/debug/.build-id/{build_id[:2]}/{build_id[2:]}.debug")
        if debug_file.exists():
            return library, build_id, debug_file
    raise Unavailable("openjdk-17-dbg is not installed")


def record_javac(library: Path, folder: Path, path: Path) -> None:
    source = folder / "Large.java"
    source.write_text("class Large {\n" + "".join(METHOD.format(n=n) for n in range(3000)) + "}\n")
    options = ["-q", "-N", "-e", "cpu-clock", "-F", "997", "-g", "-o", path]
    subprocess.run([peer("perf"), "record", *options, "--", library.parents[2] / "bin/javac", source], check=True)


def write_random_samples(library: Path, build_id: str, path: Path) -> None:
    text = re.search(r"\.text +PROGBITS +\w+ (\w+) (\w+)", read_elf("-S", library))
    start, offset, length = 1 << 40, int(text[1], 16), int(text[2], 16)
    event, choice = Event(), random.Random(1)
    samples = [event.sample([start + choice.randrange(length)]) for _ in range(N_RANDOM_ADDRESSES)]
    recording = Recording([event], [event.map(library, start, length, offset), *samples])
    recording.facts["build_ids"] = {library: build_id}
    path.write_bytes(recording.as_file())


def count_inlined(data: Path) -> int:
    sql = "select count(distinct function_id) from stacks join functions f on f.id = function_id where inlined and module = 'libjvm.so'"
    count = int(subprocess.run([EMBERLINE, "query", data, sql], capture_output=True, check=True).stdout.split()[-1])
    if count == 0:
        raise RuntimeError(f"no inlined function was named in {data}")
    return count


def figures(folder: Path) -> Iterator[Figure]:
    library, build_id, debug_file = find_jvm()
    real = kept(f"javac-{build_id}.data", lambda path: record_javac(library, folder, path))
    scattered = folder / "scattered.data"
    write_random_samples(library, build_id, scattered)

    for work, data in [("`javac`'s samples", real), (f"{N_RANDOM_ADDRESSES:,} addresses at random", scattered)]:
        run = in_turn({"ours": [EMBERLINE, "report", data]}, rounds=3)["ours"]
        detail = (
            f"{seconds(run.cpu_s)} of CPU, {size(run.peak_bytes)}; {count_inlined(data):,} inlined functions "
            f"from a debug file of {size(debug_file.stat().st_size)}"
        )
        yield Figure(f"Name `libjvm.so`: {work}", run.wall_s, " s", detail, at_most=10)
